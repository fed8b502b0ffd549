//! The plain calls, which every family of operations shares.

use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Layout, Load, Outputs, Timed, with_values};
use tenferro_cpu::{CpuEngine, Pool};
use tenferro_tensor::{Tensor, TensorRead, TensorWrite};

use crate::tensors;

/// Each case gets its own engine, so that it inherits no buffers or plans from the one before.
pub fn engine(threads: usize) -> Result<CpuEngine> {
    if threads == 1 {
        return Ok(CpuEngine::serial());
    }
    let engine = CpuEngine::new(Pool::builder().threads(threads).build()?);
    ensure!(engine.has_team(), "the engine fell back to one thread");
    Ok(engine)
}

pub fn read(tensor: &Tensor) -> Result<Outputs> {
    tensors::outputs([TensorRead::from_tensor(tensor)], Layout::PLAIN)
}

/// Times a call on an engine. `read` makes outputs of what the last one returned.
pub fn direct<O>(
    load: &Load,
    harness: &mut Harness,
    call: impl FnMut(&mut CpuEngine) -> Result<O>,
    read: impl Fn(&O) -> Result<Outputs>,
) -> Result<()> {
    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    harness.run(threads, Timed::new(engine, call, |_, output| read(output)))
}

/// Times a call that returns a new tensor.
pub fn allocating(
    load: &Load,
    harness: &mut Harness,
    call: impl FnMut(&mut CpuEngine) -> Result<Tensor>,
) -> Result<()> {
    direct(load, harness, call, read)
}

/// Times a call that writes to a destination, which holds `start` again before each interval.
pub fn reusing(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    start: &Array,
    call: &dyn Fn(&mut CpuEngine, TensorWrite) -> Result<()>,
) -> Result<()> {
    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        (engine, tensors::tensor(start.clone())?),
        |(engine, destination)| call(engine, TensorWrite::from_tensor(destination)),
        |(_, destination), ()| tensors::outputs([TensorRead::from_tensor(destination)], layout),
    );
    let case = case.reset(|(_, destination), _| restore(destination, start));
    harness.run(threads, case)
}

pub fn restore(destination: &mut Tensor, start: &Array) -> Result<()> {
    with_values!(&start.values, |values| {
        destination.as_slice_mut()?.copy_from_slice(values)
    });
    Ok(())
}
