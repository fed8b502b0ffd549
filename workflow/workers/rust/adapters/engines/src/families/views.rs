//! The views that borrow their input, as the other libraries' do. Those of `TensorValue` consume
//! it, so that each call would need a new input, at a cost far beyond the call's own.

use anyhow::Result;
use bench_worker::{Array, Harness, Layout, Load, params, strides};
use tenferro_tensor::{StridedSliceSpec, TensorRead, TensorScalar, TensorView};

use super::Operation;
use crate::{
    calls,
    engine::Engine,
    routes,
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
        with_view!($view, |typed| Ok(TensorScalar::tensor_view(
            typed.$name($argument)?
        )))
    };
}

fn broadcast_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.shape;
    let axes = (0..shape.len()).collect::<Vec<_>>();
    time(load, harness, Layout::PLAIN, &|x| {
        let read = TensorRead::from_view(x.clone());
        Ok(read.broadcast_in_dim_view(&shape, &axes)?.tensor_view())
    })
}

fn reshape_view(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.reversed();
    time(load, harness, Layout::Reversed, &|x| {
        typed!(x.reshape_view(&shape))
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
    time(load, harness, Layout::PLAIN, &|x| {
        typed!(x.slice_view(&slices))
    })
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
    let ("concrete-fresh" | "concrete-shared") = load.route() else {
        return calls::lacking(load);
    };
    let [input] = load.operands()?;
    let mut engine = Engine::open(load)?;
    let input = tensors::tensor(&mut engine, layout.input(input)?)?;
    let whole = TensorRead::from_tensor(&input).tensor_view();
    routes::direct(
        engine,
        harness,
        |_| call(&whole),
        |engine, view| {
            let (steps, view) = (steps(view)?, TensorRead::from_view(view.clone()));
            let mut array = tensors::fetch(engine, view.clone(), written_out)?;
            array.facts.strides = Some(steps);
            array.facts.aliases_input =
                tensors::share_memory(view, TensorRead::from_tensor(&input))?;
            Ok([layout.output(array)].into_iter().collect())
        },
    )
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
