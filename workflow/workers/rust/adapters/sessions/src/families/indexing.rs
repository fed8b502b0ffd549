//! An eager call consumes its configuration, so every caller pays for one a call.

use anyhow::{Result, bail, ensure};
use bench_worker::{Harness, Layout, Load, params};
use tenferro_ad::EagerTensor;
use tenferro_runtime::TracedTensor;
use tenferro_tensor::{GatherConfig, PadConfig, ScatterConfig, SliceConfig, Tensor};

use super::Operation;
use crate::{
    eager,
    forms::{Forms, eager_and_traced},
    tensors,
};

pub const OPERATIONS: &[Operation] = &[
    ("concatenate", concatenate),
    ("dynamic_slice", dynamic_slice),
    ("dynamic_update_slice", dynamic_update_slice),
    ("flip", flip),
    ("pad", pad),
    ("scatter_add", scatter_add),
    ("slice", slice),
    ("take", take),
    ("take_along_axis", take_along_axis),
];

fn forms<'a>(inputs: usize) -> Forms<'a, 1> {
    Forms::new(inputs, Layout::PLAIN)
}

fn take(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [_, indices] = load.operands()?;
    let config = GatherConfig {
        offset_dims: vec![],
        collapsed_slice_dims: vec![0],
        start_index_map: vec![0],
        index_vector_dim: indices.rank()?,
        slice_sizes: vec![1],
    };
    let forms = forms(2).direct(|session, x| session.gather(&x[0], &x[1], &config));
    eager_and_traced!(forms, |x| x[0].gather(&x[1], config.clone())).serve(load, harness)
}

fn take_along_axis(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    match load.route() {
        "eager-gather-prebuilt" => gather_rows(load, harness),
        _ => forms(2).serve(load, harness),
    }
}

/// A gather wants each row's matrix named beside it. Those pairs are made before the clock.
fn gather_rows(load: &Load, harness: &mut Harness) -> Result<()> {
    let layout = Layout::of_matrices(load)?;
    let [matrices, rows] = tensors::operands(load, layout)?;
    let (&[_, columns, batch], &[picks, 1, lists]) = (matrices.shape(), rows.shape()) else {
        bail!("expected a batch of matrices, and a column of rows for each");
    };
    ensure!(batch == lists, "the batches differ in size");
    let owners = (0..picks * batch).map(|at| (at / picks) as i64);
    let pairs = rows.as_slice::<i64>()?.iter().copied().chain(owners);
    let pairs = Tensor::from_vec_col_major(vec![picks, batch, 2], pairs.collect())?;
    let config = GatherConfig {
        offset_dims: vec![1],
        collapsed_slice_dims: vec![0, 2],
        start_index_map: vec![0, 2],
        index_vector_dim: 2,
        slice_sizes: vec![1, columns, 1],
    };
    eager::of_constants(load, harness, layout.into(), vec![matrices, pairs], &|x| {
        Ok([x[0].gather(&x[1], config.clone())?])
    })
}

fn scatter_add(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [_, indices, _] = load.operands()?;
    let config = ScatterConfig {
        update_window_dims: vec![],
        inserted_window_dims: vec![0],
        scatter_dims_to_operand_dims: vec![0],
        index_vector_dim: indices.rank()?,
    };
    let forms = forms(3).direct(|session, x| session.scatter(&x[0], &x[1], &x[2], &config));
    eager_and_traced!(forms, |x| x[0].scatter(&x[1], &x[2], config.clone())).serve(load, harness)
}

fn slice(load: &Load, harness: &mut Harness) -> Result<()> {
    let params::Slice { start, stop, step } = load.params()?;
    let config = SliceConfig {
        starts: vec![start],
        limits: vec![stop],
        strides: vec![step.get()],
    };
    let forms = forms(1).direct(|session, x| session.slice(&x[0], &config));
    eager_and_traced!(forms, |x| x[0].slice(config.clone())).serve(load, harness)
}

fn dynamic_slice(load: &Load, harness: &mut Harness) -> Result<()> {
    let sizes = [load.params::<params::DynamicSlice>()?.size];
    let forms = forms(2).direct(|session, x| session.dynamic_slice(&x[0], &x[1], &sizes));
    eager_and_traced!(forms, |x| x[0].dynamic_slice(&x[1], &sizes)).serve(load, harness)
}

fn dynamic_update_slice(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    forms(3)
        .direct(|session, x| session.dynamic_update_slice(&x[0], &x[1], &x[2]))
        .serve(load, harness)
}

fn pad(load: &Load, harness: &mut Harness) -> Result<()> {
    let width = load.params::<params::Pad>()?.width.try_into()?;
    let config = PadConfig {
        edge_padding_low: vec![width],
        edge_padding_high: vec![width],
        interior_padding: vec![0],
    };
    let forms = forms(1).direct(|session, x| session.pad(&x[0], &config));
    eager_and_traced!(forms, |x| x[0].pad(config.clone())).serve(load, harness)
}

fn concatenate(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    forms(2)
        .direct(|session, x| session.concatenate(&[&x[0], &x[1]], 0))
        .eager(|x| EagerTensor::concatenate(&[&x[0], &x[1]], 0))
        .traced(|x| TracedTensor::concatenate(&[&x[0], &x[1]], 0))
        .serve(load, harness)
}

fn flip(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let forms = forms(1).direct(|session, x| session.reverse(&x[0], &[0]));
    eager_and_traced!(forms, |x| x[0].reverse(&[0])).serve(load, harness)
}
