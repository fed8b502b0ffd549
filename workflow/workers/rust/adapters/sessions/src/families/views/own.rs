use anyhow::{Context, Result};
use bench_worker::{Harness, Layout, Load, Timed};
use tenferro_tensor::{SliceConfig, StridedSliceSpec, TensorValue, TensorView};

use super::{described, typed};
use crate::{api::Engine, calls, tensors};

pub fn reshape<'a>(x: &TensorView<'a>, shape: &[usize]) -> Result<TensorView<'a>> {
    typed!(x.try_reshape(shape))
}

pub fn slice<'a>(x: &TensorView<'a>, slices: &[StridedSliceSpec]) -> Result<TensorView<'a>> {
    typed!(x.try_slice(slices))
}

/// The copies of an input that an interval's calls consume, and the views that they become.
#[derive(Default)]
struct Owners {
    unused: Vec<TensorValue>,
    views: Vec<TensorValue>,
    addresses: Vec<std::ops::Range<usize>>,
}

/// Only a value that owns its memory has a broadcast view, and the call consumes it. Before each
/// interval the views are cut back to inputs, since new copies would empty the caches.
pub fn time_broadcast(
    load: &Load,
    harness: &mut Harness,
    shape: &[usize],
    axes: &[usize],
) -> Result<()> {
    calls::only_direct(load)?;
    let mut engine = Engine::open(load)?;
    let ([input], threads) = (tensors::operands(&mut engine, load)?, engine.threads());
    let whole_input = SliceConfig {
        starts: vec![0; shape.len()],
        limits: input.shape().to_vec(),
        strides: vec![1; shape.len()],
    };
    let case = Timed::new(
        Owners::default(),
        |owners| {
            let owner = owners.unused.pop().context("no inputs are left")?;
            owners.views.push(owner.broadcast_in_dim_view(shape, axes)?);
            Ok(())
        },
        |owners, ()| {
            let view = owners.views.last().context("no view")?;
            let aliases = owners
                .addresses
                .contains(&tensors::addresses(view.tensor_read())?);
            described(&mut engine, &view.tensor_view(), aliases, Layout::PLAIN)
        },
    );
    let case = case.reset(|owners, calls| {
        for view in owners.views.drain(..) {
            owners.unused.push(view.slice_view(&whole_input)?);
        }
        while owners.unused.len() < calls {
            let owner = TensorValue::from_tensor(input.duplicate()?);
            owners
                .addresses
                .push(tensors::addresses(owner.tensor_read())?);
            owners.unused.push(owner);
        }
        owners.views.reserve(calls);
        Ok(())
    });
    harness.run(threads, case)
}
