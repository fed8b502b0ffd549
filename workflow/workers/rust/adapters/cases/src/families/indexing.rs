//! Where a call consumes its configuration, every caller pays for a copy, so that is in the clock.

use anyhow::{Context, Result, bail, ensure};
use bench_worker::{Array, Harness, Layout, Load, params};

use super::Operation;
use crate::{
    api::{Engine, direct, eager, traced, traits::*},
    calls::{Calls, entry, exactly, method},
    eager,
    tenferro::runtime::{
        GatherConfig, PadConfig, ScatterConfig, SliceConfig, program::CoreSemanticOp,
    },
    tensors::{self, Convention},
    traces,
};

const PLAIN: Layout = Layout::PLAIN;

pub const OPERATIONS: &[Operation] = &[
    ("concatenate", concatenate),
    ("dynamic_slice", dynamic_slice),
    ("dynamic_update_slice", dynamic_update_slice),
    entry!("flip", PLAIN, |x| x.reverse(&[0])),
    ("pad", pad),
    ("scatter_add", scatter_add),
    ("slice", slice),
    ("take", take),
    ("take_along_axis", take_along_axis),
];

fn take(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let index_vector_dim = load.operands::<2>()?[1].rank()?;
    let config = GatherConfig {
        offset_dims: vec![],
        collapsed_slice_dims: vec![0],
        start_index_map: vec![0],
        index_vector_dim,
        slice_sizes: vec![1],
    };
    method!(PLAIN, |x, indices| x.gather(indices, config.clone())).time(load, harness)
}

fn take_along_axis(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let layout = Layout::of_matrices(load)?;
    if load.route() == "eager-gather-prebuilt" {
        return gather_rows(load, harness, layout);
    }
    method!(layout, |x, rows| x.take_along_axis(rows, 0)).time(load, harness)
}

/// One gather of whole rows, each named by its own index and its matrix's.
fn gather_rows(load: &Load, harness: &mut Harness, layout: Layout) -> Result<()> {
    let [matrices, rows] = load.operands()?;
    let (matrices, rows) = (layout.input(matrices)?, layout.input(rows)?);
    let (&[_, columns, batch], &[picks, 1, lists]) = (&matrices.shape[..], &rows.shape[..]) else {
        bail!("expected one batch axis, and one column of indices");
    };
    ensure!(batch == lists, "the batches differ in size");
    let mut starts = rows.as_slice::<i64>()?.to_vec();
    starts.extend((0..picks * batch).map(|at| (at / picks) as i64));
    let config = GatherConfig {
        offset_dims: vec![1],
        collapsed_slice_dims: vec![0, 2],
        start_index_map: vec![0, 2],
        index_vector_dim: 2,
        slice_sizes: vec![1, columns, 1],
    };
    let inputs = vec![matrices, Array::from_vec(&[picks, batch, 2], starts)];
    eager::shared(load, harness, layout, inputs, &|s, inputs| {
        let [x, starts] = exactly(inputs)?;
        Ok([eager!(s, x.gather(starts, config.clone()))?])
    })
}

/// strided-basic's fast path for scatters wants indices of shape [N, 1], and that for gathers [N].
fn scatter_add(load: &Load, harness: &mut Harness) -> Result<()> {
    let mut convention = Convention::from(PLAIN);
    if load.params::<params::Scatter>()?.spelling.is_none() {
        convention.reshape = |inputs| inputs[1].shape.push(1);
    }
    let config = ScatterConfig {
        update_window_dims: vec![],
        inserted_window_dims: vec![0],
        scatter_dims_to_operand_dims: vec![0],
        index_vector_dim: load.operands::<3>()?[1].rank()?,
    };
    method!(convention, |x, at, more| x.scatter(
        at,
        more,
        config.clone()
    ))
    .time(load, harness)
}

fn slice(load: &Load, harness: &mut Harness) -> Result<()> {
    let params::Slice { start, stop, step } = load.params()?;
    let config = SliceConfig {
        starts: vec![start],
        limits: vec![stop],
        strides: vec![step.get()],
    };
    method!(PLAIN, |x| x.slice(config.clone())).time(load, harness)
}

fn dynamic_slice(load: &Load, harness: &mut Harness) -> Result<()> {
    let params::DynamicSlice { size } = load.params()?;
    method!(PLAIN, |x, start| x.dynamic_slice(start, &[size])).time(load, harness)
}

/// Only the direct route has a method for this. The others take the operation by its name.
fn dynamic_update_slice(load: &Load, harness: &mut Harness) -> Result<()> {
    const UPDATE: CoreSemanticOp = CoreSemanticOp::DynamicUpdateSlice;
    load.no_params()?;
    if load.route() == "trace" {
        let mut engine = Engine::open(load)?;
        let inputs = tensors::operands::<3>(&mut engine, load)?;
        let graph = traces::compile(&inputs.each_ref(), |trace, x| {
            let results = trace.add_op(UPDATE, x)?;
            results.into_iter().next().context("no result")
        })?;
        return traces::time(
            engine,
            load,
            harness,
            PLAIN,
            &[],
            &graph,
            &inputs.each_ref(),
        );
    }
    Calls::new(PLAIN)
        .direct(|e, inputs| {
            let [x, update, start] = exactly(inputs)?;
            Ok(direct!(e, x.dynamic_update_slice(update, start))?)
        })
        .eager(|s, inputs| {
            let (update, inputs) = ((&UPDATE).into(), exactly::<3, _>(inputs)?.each_ref());
            Ok(eager!(s, update.apply_standard_op(&inputs))?)
        })
        .time(load, harness)
}

fn pad(load: &Load, harness: &mut Harness) -> Result<()> {
    let width = load.params::<params::Pad>()?.width.try_into()?;
    let config = PadConfig {
        edge_padding_low: vec![width],
        edge_padding_high: vec![width],
        interior_padding: vec![0],
    };
    method!(PLAIN, |x| x.pad(config.clone())).time(load, harness)
}

fn concatenate(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    Calls::new(PLAIN)
        .direct(|e, inputs| {
            let parts = exactly::<2, _>(inputs)?.each_ref();
            Ok(direct!(e, parts.concatenate(0))?)
        })
        .eager(|s, inputs| {
            let parts = exactly::<2, _>(inputs)?.each_ref();
            Ok(eager!(s, parts.concatenate(0))?)
        })
        .traced(|inputs| {
            let parts = exactly::<2, _>(inputs)?.each_ref();
            Ok(traced!(parts.concatenate(0))?)
        })
        .time(load, harness)
}
