use std::ops::{Add, Mul};

use anyhow::{Result, ensure};
use bench_worker::{Array, DotAxes, Element, Harness, Layout, Load, Timed};
use num_complex::{Complex32, Complex64};

use super::Operation;
use crate::{
    api::{Engine, Extension, eager, extension, traced, traits::*},
    calls::{Calls, exactly, method},
    routes,
    tenferro::{
        einsum::TensorDotAxes,
        tensor::{DType, Tensor, TensorRead, TensorScalar},
    },
    tensors::{self, dot_config},
};

pub const OPERATIONS: &[Operation] = &[
    ("matmul", matmul),
    ("matmul_conj", matmul_conj),
    ("tensordot", tensordot),
    ("vdot", vdot),
];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_einsum)];

fn matmul(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    Calls::new(Layout::of_matrices(load)?)
        .direct(|e, inputs| {
            let [x, y] = exactly(inputs)?.each_ref().map(TensorRead::from_tensor);
            Ok(e.dot_general_read(x, y, &config)?)
        })
        .eager(|s, inputs| {
            let [x, y] = exactly(inputs)?;
            Ok(eager!(s, x.dot_general(y, config.clone()))?)
        })
        .traced(|inputs| {
            let [x, y] = exactly(inputs)?;
            Ok(traced!(x.dot_general(y, config.clone()))?)
        })
        .time(load, harness)
}

fn tensordot(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    method!(Layout::PLAIN, |x, y| x
        .tensordot(y, TensorDotAxes::Count(1)))
    .extensions(EXTENSIONS)
    .time(load, harness)
}

fn matmul_conj(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let layout = Layout::of_matrices(load)?;
    conjugated(load, harness, layout, DotAxes::of_matrices(load)?)
}

fn vdot(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    if load.route() != "portable-loop" {
        let axes = DotAxes::of_subscripts("i,i->")?;
        return conjugated(load, harness, Layout::PLAIN, axes);
    }
    let mut engine = Engine::open(load)?;
    routes::require_cpu(&engine, "memory that a plain loop can read")?;
    let vectors = tensors::operands(&mut engine, load)?;
    match vectors[0].dtype() {
        DType::F32 => portable_loop(load, harness, &vectors, |x: f32| x),
        DType::F64 => portable_loop(load, harness, &vectors, |x: f64| x),
        DType::C32 => portable_loop(load, harness, &vectors, |z: Complex32| z.conj()),
        _ => portable_loop(load, harness, &vectors, |z: Complex64| z.conj()),
    }
}

/// A `dot_general` that conjugates its left operand.
fn conjugated(load: &Load, harness: &mut Harness, layout: Layout, axes: DotAxes) -> Result<()> {
    let config = dot_config!(axes);
    Calls::new(layout)
        .direct(|e, inputs| {
            let [x, y] = exactly(inputs)?;
            Ok(e.dot_general_with_conj(x, y, &config, true, false)?)
        })
        .eager(|s, inputs| {
            let [x, y] = exactly(inputs)?;
            Ok(eager!(
                s,
                x.dot_general_with_conj(y, config.clone(), true, false)
            )?)
        })
        .time(load, harness)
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
        |_, &sum| Ok([Array::new(&[], &[sum])].into_iter().collect()),
    );
    harness.run(load.threads, case)
}
