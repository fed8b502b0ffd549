use anyhow::{Result, ensure};
use bench_worker::{DotAxes, Harness, Layout, Load, with_values};
use tenferro_tensor::{BackendSession, DotGeneralAccumulation, Tensor, TensorRead, TensorWrite};

use super::Operation;
use crate::{
    forms, routes,
    tensors::{self, dot_config},
};

pub const OPERATIONS: &[Operation] = &[
    ("add_into", |load, harness| {
        like_inputs(load, harness, |s, [a, b], out| s.add_into(a, b, out))
    }),
    ("conj_into", |load, harness| {
        like_inputs(load, harness, |s, [a], out| s.conj_into(a, out))
    }),
    ("copy_into", |load, harness| {
        like_inputs(load, harness, |s, [a], out| {
            s.copy_read_into(TensorRead::from_tensor(a), out)
        })
    }),
    ("divide_into", |load, harness| {
        like_inputs(load, harness, |s, [a, b], out| s.div_into(a, b, out))
    }),
    ("matmul_accumulate", matmul_accumulate),
    ("matmul_into", matmul_into),
    ("multiply_into", |load, harness| {
        like_inputs(load, harness, |s, [a, b], out| s.mul_into(a, b, out))
    }),
    ("negative_into", |load, harness| {
        like_inputs(load, harness, |s, [a], out| s.neg_into(a, out))
    }),
    ("subtract_into", |load, harness| {
        like_inputs(load, harness, |s, [a, b], out| s.sub_into(a, b, out))
    }),
];

type Call<const N: usize> =
    fn(&mut dyn BackendSession, &[Tensor; N], TensorWrite) -> tenferro_tensor::Result<()>;

/// Times a call whose destination has the shape and type of its inputs.
fn like_inputs<const N: usize>(load: &Load, harness: &mut Harness, call: Call<N>) -> Result<()> {
    load.no_params()?;
    forms::only_direct(load)?;
    let inputs = tensors::operands(load, Layout::PLAIN)?;
    let out = tensors::destination(inputs[0].shape(), inputs[0].dtype())?;
    routes::reusing(
        load,
        harness,
        Layout::PLAIN,
        out,
        tensors::poison,
        |session, out| Ok(call(session, &inputs, out)?),
    )
}

fn matmul_into(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    forms::only_direct(load)?;
    let layout = Layout::of_matrices(load)?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    let [lhs, rhs] = tensors::operands(load, layout)?;
    let mut shape = rhs.shape().to_vec();
    ensure!(
        shape.len() >= 2 && lhs.shape().len() >= 2,
        "expected matrices"
    );
    shape[0] = lhs.shape()[0];
    let out = tensors::destination(&shape, lhs.dtype())?;
    routes::reusing(
        load,
        harness,
        layout,
        out,
        tensors::poison,
        |session, out| {
            let (lhs, rhs) = (TensorRead::from_tensor(&lhs), TensorRead::from_tensor(&rhs));
            Ok(session.dot_general_read_into(lhs, rhs, &config, out)?)
        },
    )
}

fn matmul_accumulate(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    forms::only_direct(load)?;
    let layout = Layout::of_matrices(load)?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    let [lhs, rhs, out] = tensors::operands(load, layout)?;
    let start = tensors::array(TensorRead::from_tensor(&out))?;
    let restore = |out: &mut Tensor| {
        with_values!(&start.values, |values| out
            .as_slice_mut()?
            .copy_from_slice(values));
        Ok(())
    };
    let adding = DotGeneralAccumulation::add_to(out.dtype())?;
    routes::reusing(load, harness, layout, out, restore, |session, out| {
        let (lhs, rhs) = (TensorRead::from_tensor(&lhs), TensorRead::from_tensor(&rhs));
        Ok(session.dot_general_read_into_accum(lhs, rhs, &config, adding, out)?)
    })
}
