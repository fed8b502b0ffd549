//! Views need no engine. The eager and traced methods of the same names all copy.

mod own;

use anyhow::Result;
use bench_worker::{Array, Harness, Layout, Load, Outputs, params, strides};

use super::Operation;
use crate::{
    api::Engine,
    calls, routes,
    tenferro::tensor::{StridedSliceSpec, TensorRead, TensorView},
    tensors::{self, with_view},
};

pub const OPERATIONS: &[Operation] = &[
    ("broadcast_view", broadcast_view),
    ("reshape_view", reshape_view),
    ("slice_view", slice_view),
    ("transpose_view", transpose_view),
];

/// Calls a method of the typed view that is inside a `TensorView`.
macro_rules! typed {
    ($view:ident.$name:ident($argument:expr)) => {
        $crate::tensors::with_view!($view, |typed| {
            Ok(crate::tenferro::tensor::TensorScalar::tensor_view(
                typed.$name($argument)?,
            ))
        })
    };
}

use typed;

fn broadcast_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.shape;
    own::time_broadcast(load, harness, &shape, &Vec::from_iter(0..shape.len()))
}

fn reshape_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.reversed();
    time(load, harness, Layout::Reversed, &|x| {
        own::reshape(x, &shape)
    })
}

fn slice_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let params::Slice { start, stop, step } = load.params()?;
    let (start, stop) = (start.try_into()?, stop.try_into()?);
    let slices = [StridedSliceSpec::new(
        start,
        Some(stop),
        step.get().try_into()?,
    )];
    time(load, harness, Layout::PLAIN, &|x| own::slice(x, &slices))
}

fn transpose_view(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    time(load, harness, Layout::PLAIN, &|x| {
        typed!(x.transpose_view([1, 0]))
    })
}

fn time(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    call: &dyn for<'a> Fn(&TensorView<'a>) -> Result<TensorView<'a>>,
) -> Result<()> {
    calls::only_direct(load)?;
    let [input] = load.operands()?;
    let mut engine = Engine::open(load)?;
    let input = tensors::tensor(&mut engine, layout.input(input)?)?;
    let whole = TensorRead::from_tensor(&input).tensor_view();
    routes::unentered(
        engine,
        harness,
        |_| call(&whole),
        |engine, view| {
            let read = TensorRead::from_view(view.clone());
            let aliases = tensors::share_memory(read, TensorRead::from_tensor(&input))?;
            described(engine, view, aliases, layout)
        },
    )
}

/// A view's elements, read from its own memory, with its strides.
fn described(
    engine: &mut Engine,
    view: &TensorView,
    aliases_input: bool,
    layout: Layout,
) -> Result<Outputs> {
    let mut array = tensors::fetch(engine, TensorRead::from_view(view.clone()), written_out)?;
    array.facts.strides = Some(steps(view)?);
    array.facts.aliases_input = aliases_input;
    Ok(Outputs::from_iter([layout.output(array)]))
}

fn steps(view: &TensorView) -> Result<Vec<usize>> {
    let steps = view.strides().iter().map(|&step| usize::try_from(step));
    Ok(steps.collect::<Result<_, _>>()?)
}

fn written_out(view: TensorRead) -> Result<Array> {
    let view = &view.tensor_view();
    let (shape, steps, offset) = (view.shape(), steps(view)?, usize::try_from(view.offset())?);
    Ok(with_view!(view, |typed| {
        let memory = &typed.host_storage()?[offset..];
        Array::from_vec(shape, strides::gather(memory, shape, &steps))
    }))
}
