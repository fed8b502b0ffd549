//! The plain calls, which every family of operations shares.

use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Layout, Load, Outputs, Timed, with_values};
use tenferro_cpu::{CpuEngine, Pool};
use tenferro_tensor::{Tensor, TensorRead};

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

/// Times a call that returns a new tensor.
pub fn allocating(
    load: &Load,
    harness: &mut Harness,
    call: impl FnMut(&mut CpuEngine) -> Result<Tensor>,
) -> Result<()> {
    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    harness.run(threads, Timed::new(engine, call, |_, output| read(output)))
}

/// As [`allocating`], for an operation on batches of matrices that has several results.
pub fn on_matrices<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut CpuEngine, &[Tensor]) -> Result<[Tensor; N]>,
) -> Result<()> {
    let layout = Layout::of_matrices(load)?;
    let (engine, inputs) = (engine(load.threads)?, tensors::inputs(load, layout)?);
    let threads = engine.num_threads();
    let case = Timed::new(
        engine,
        |engine| call(engine, &inputs),
        |_, outputs| tensors::outputs(outputs.iter().map(TensorRead::from_tensor), layout),
    );
    harness.run(threads, case)
}

/// Times a call that overwrites a destination, which is `poison` again before each interval.
pub fn reusing(
    load: &Load,
    harness: &mut Harness,
    poison: &Array,
    mut call: impl FnMut(&mut CpuEngine, &mut Tensor) -> Result<()>,
) -> Result<()> {
    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        (engine, tensors::tensor(poison)?),
        |(engine, destination)| call(engine, destination),
        |(_, destination), ()| read(destination),
    );
    let case = case.reset(|(_, destination), _| {
        with_values!(&poison.values, |values| {
            destination.as_slice_mut()?.copy_from_slice(values)
        });
        Ok(())
    });
    harness.run(threads, case)
}
