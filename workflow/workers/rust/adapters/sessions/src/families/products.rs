use std::ops::{Add, Mul};

use anyhow::{Result, ensure};
use bench_worker::{Array, DotAxes, Element, Harness, Layout, Load, Outputs, Timed, unsupported};
use num_complex::{Complex32, Complex64};
use tenferro_einsum::{
    EagerTensorEinsumExt, TensorDotAxes, TensorTensordotExt, TracedTensorEinsumExt,
};
use tenferro_tensor::{DType, DotGeneralConfig, Tensor, TensorScalar};

use super::Operation;
use crate::{
    forms::{Forms, eager_and_traced, method},
    tensors::{self, dot_config},
};

pub const OPERATIONS: &[Operation] = &[
    ("matmul", matmul),
    ("matmul_conj", matmul_conj),
    ("tensordot", tensordot),
    ("vdot", vdot),
];

fn matmul(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    let forms = Forms::new(2, Layout::of_matrices(load)?)
        .direct(|session, x| session.dot_general(&x[0], &x[1], &config));
    eager_and_traced!(forms, |x| x[0].dot_general(&x[1], config.clone())).serve(load, harness)
}

fn matmul_conj(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    conjugating(load, harness, Layout::of_matrices(load)?, &config)
}

fn conjugating(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    config: &DotGeneralConfig,
) -> Result<()> {
    Forms::new(2, layout)
        .direct(|session, x| session.dot_general_with_conj(&x[0], &x[1], config, true, false))
        .eager(|x| x[0].dot_general_with_conj(&x[1], config.clone(), true, false))
        .serve(load, harness)
}

fn tensordot(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let forms = Forms::new(2, Layout::PLAIN);
    method!(forms, |x| tensordot(&x[1], TensorDotAxes::Count(1))).serve(load, harness)
}

fn vdot(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    if load.route() != "portable-loop" {
        let config = dot_config!(DotAxes {
            contracted: [vec![0], vec![0]],
            batch: [vec![], vec![]],
        });
        return conjugating(load, harness, Layout::PLAIN, &config);
    }
    let vectors = tensors::operands::<2>(load, Layout::PLAIN)?;
    match vectors[0].dtype() {
        DType::F32 => portable_loop(load, harness, &vectors, |x: f32| x),
        DType::F64 => portable_loop(load, harness, &vectors, |x: f64| x),
        DType::C32 => portable_loop(load, harness, &vectors, |x: Complex32| x.conj()),
        DType::C64 => portable_loop(load, harness, &vectors, |x: Complex64| x.conj()),
        other => unsupported(format!("vdot of dtype {other:?}")),
    }
}

/// Uses one thread, however many the case offers.
fn portable_loop<T: Element + TensorScalar + Add<Output = T> + Mul<Output = T>>(
    load: &Load,
    harness: &mut Harness,
    [lhs, rhs]: &[Tensor; 2],
    conj: impl Fn(T) -> T,
) -> Result<()> {
    ensure!(lhs.shape() == rhs.shape(), "the vectors differ in length");
    // As the case's state, the slices are hidden from the optimiser in each call.
    let case = Timed::new(
        (lhs.as_slice::<T>()?, rhs.as_slice::<T>()?),
        |(lhs, rhs)| {
            let pairs = lhs.iter().zip(*rhs);
            Ok(pairs.fold(T::default(), |sum, (&x, &y)| sum + conj(x) * y))
        },
        |_, &sum| Ok(Outputs::from_iter([Array::new(&[], &[sum])])),
    );
    harness.run(load.threads, case)
}
