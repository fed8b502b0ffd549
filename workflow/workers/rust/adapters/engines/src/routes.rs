//! The plain calls, which every family of operations shares.

use anyhow::Result;
use bench_worker::{Array, Harness, Layout, Outputs, Timed, with_values};
use tenferro_runtime::ExecutionEngine;
use tenferro_tensor::{Tensor, TensorRead, TensorWrite};

use crate::{
    engine::Engine,
    tensors::{self, Convention},
};

pub fn read(engine: &mut Engine, tensor: &Tensor) -> Result<Outputs> {
    tensors::outputs(engine, [TensorRead::from_tensor(tensor)], Layout::PLAIN)
}

/// Times a call on an engine. `read` makes outputs of what the last one returned.
pub fn direct<O>(
    engine: Engine,
    harness: &mut Harness,
    call: impl FnMut(&mut Engine) -> Result<O>,
    read: impl FnMut(&mut Engine, &O) -> Result<Outputs>,
) -> Result<()> {
    let threads = engine.threads();
    harness.run(threads, Timed::new(engine, call, read).wait(Engine::wait))
}

/// Times a call that returns a new tensor.
pub fn allocating(
    engine: Engine,
    harness: &mut Harness,
    mut call: impl FnMut(&mut dyn ExecutionEngine) -> Result<Tensor>,
) -> Result<()> {
    direct(engine, harness, |engine| call(engine.get()), read)
}

/// Times a call that writes to a destination, which holds `start` again before each interval.
pub fn reusing(
    mut engine: Engine,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    start: &Array,
    call: &dyn Fn(&mut dyn ExecutionEngine, TensorWrite) -> Result<()>,
) -> Result<()> {
    let (threads, convention) = (engine.threads(), convention.into());
    let destination = tensors::tensor(&mut engine, start.clone())?;
    // tenferro uploads only into new tensors, so a card keeps a copy to restore from.
    let on_card = (!engine.is_cpu()).then(|| tensors::tensor(&mut engine, start.clone()));
    let on_card = on_card.transpose()?;
    let case = Timed::new(
        (engine, destination),
        |(engine, destination)| call(engine.get(), TensorWrite::from_tensor(destination)),
        |(engine, destination), ()| {
            tensors::outputs(engine, [TensorRead::from_tensor(destination)], convention)
        },
    );
    let case = case.reset(|(engine, destination), _| {
        let Some(start) = on_card.as_ref().map(TensorRead::from_tensor) else {
            return restore(destination, start);
        };
        engine
            .get()
            .copy_read_into(start, TensorWrite::from_tensor(destination))?;
        engine.wait()
    });
    harness.run(threads, case.wait(|(engine, _)| engine.wait()))
}

/// Of a destination on the host.
pub fn restore(destination: &mut Tensor, start: &Array) -> Result<()> {
    with_values!(&start.values, |values| {
        destination.as_slice_mut()?.copy_from_slice(values)
    });
    Ok(())
}
