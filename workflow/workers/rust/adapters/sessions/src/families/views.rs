//! Views need no backend. The eager and traced methods of the same names all copy.

use std::ops::Range;

use anyhow::{Context, Result};
use bench_worker::{
    Array, Element, Harness, Layout, Load, Outputs, Timed, params, strides, with_values,
};
use tenferro_tensor::{SliceConfig, StridedSliceSpec, TensorValue, TypedTensorView};

use super::Operation;
use crate::{
    forms, scopes,
    tensors::{self, with_view},
};

pub const OPERATIONS: &[Operation] = &[
    ("broadcast_view", broadcast_view),
    ("reshape_view", reshape_view),
    ("slice_view", slice_view),
    ("transpose_view", transpose_view),
];

/// Times a method of a borrowed view of the input, whatever its type.
macro_rules! borrowed {
    ($load:ident, $harness:ident, $layout:expr, |$view:ident| $call:expr) => {{
        forms::only_direct($load)?;
        let [input] = $load.operands()?;
        let input = $layout.input(input)?;
        with_values!(&input.values, |values| {
            let case = Timed::new(
                TypedTensorView::from_col_major(&input.shape, values)?,
                |$view| Ok($call?),
                |_, view| described(view, &[tensors::addresses(values)], $layout),
            );
            $harness.run(scopes::backend($load)?.num_threads(), case)
        })
    }};
}

fn reshape_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.reversed();
    borrowed!(load, harness, Layout::Reversed, |view| view
        .try_reshape(&shape))
}

fn transpose_view(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    borrowed!(load, harness, Layout::PLAIN, |view| view
        .transpose_view([1, 0]))
}

fn slice_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let params::Slice { start, stop, step } = load.params()?;
    let (start, stop) = (start.try_into()?, Some(stop.try_into()?));
    let slices = [StridedSliceSpec::new(start, stop, step.get().try_into()?)];
    borrowed!(load, harness, Layout::PLAIN, |view| view.try_slice(&slices))
}

/// The copies of an input that an interval's calls consume, and the views that they become.
#[derive(Default)]
struct Owners {
    unused: Vec<TensorValue>,
    views: Vec<TensorValue>,
    addresses: Vec<Range<usize>>,
}

/// Only a value that owns its memory has a broadcast view, and the call consumes it. Before each
/// interval the views are cut back to inputs, since new copies would empty the caches.
fn broadcast_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.shape;
    forms::only_direct(load)?;
    let [input] = tensors::operands(load, Layout::PLAIN)?;
    let axes = (0..shape.len()).collect::<Vec<_>>();
    let whole_input = SliceConfig {
        starts: vec![0; shape.len()],
        limits: input.shape().to_vec(),
        strides: vec![1; shape.len()],
    };
    let case = Timed::new(
        Owners::default(),
        |owners| {
            let owner = owners.unused.pop().context("no inputs are left")?;
            owners
                .views
                .push(owner.broadcast_in_dim_view(&shape[..], &axes)?);
            Ok(())
        },
        |owners, ()| {
            let view = owners.views.last().context("no view")?.tensor_view();
            with_view!(&view, |view| described(
                view,
                &owners.addresses,
                Layout::PLAIN
            ))
        },
    );
    let case = case.reset(|owners, calls| {
        for view in owners.views.drain(..) {
            owners.unused.push(view.slice_view(&whole_input)?);
        }
        while owners.unused.len() < calls {
            let owner = TensorValue::from_tensor(input.duplicate()?);
            owners.addresses.push(tensors::memory(owner.tensor_read())?);
            owners.unused.push(owner);
        }
        owners.views.reserve(calls);
        Ok(())
    });
    harness.run(scopes::backend(load)?.num_threads(), case)
}

/// A view's elements, read from its own memory, and whether that memory is one of the inputs'.
fn described<T: Element + 'static>(
    view: &TypedTensorView<T>,
    inputs: &[Range<usize>],
    layout: Layout,
) -> Result<Outputs> {
    let (memory, shape) = (view.host_storage()?, view.shape());
    let steps = view.strides().iter().map(|&step| usize::try_from(step));
    let steps = steps.collect::<Result<Vec<_>, _>>()?;
    let first = usize::try_from(view.offset())?;
    let mut array = Array::from_vec(shape, strides::gather(&memory[first..], shape, &steps));
    let own = tensors::addresses(memory);
    array.facts.aliases_input = inputs.iter().any(|input| tensors::overlap(input, &own));
    array.facts.strides = Some(steps);
    Ok(Outputs::from_iter([layout.output(array)]))
}
