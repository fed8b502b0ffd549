//! The ways to call tenferro that every family of operations shares.

use anyhow::{Context, Result, ensure};
use bench_worker::{Array, Harness, Input, Load, Outputs, Timed, with_values};
use tenferro_ad::{EagerRuntime, EagerTensor};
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
    Ok(tensors::array(TensorRead::from_tensor(tensor))?.into())
}

/// Times a call that returns a new tensor.
pub fn allocating(
    load: &Load,
    harness: &mut Harness,
    call: impl FnMut(&mut CpuEngine) -> Result<Tensor>,
) -> Result<()> {
    allocating_on(engine(load.threads)?, harness, call)
}

pub fn allocating_on(
    engine: CpuEngine,
    harness: &mut Harness,
    call: impl FnMut(&mut CpuEngine) -> Result<Tensor>,
) -> Result<()> {
    let threads = engine.num_threads();
    harness.run(threads, Timed::new(engine, call, |_, output| read(output)))
}

/// Times a call that overwrites a destination, which is `poison` again before each interval.
pub fn reusing(
    load: &Load,
    harness: &mut Harness,
    poison: &Array,
    mut call: impl FnMut(&mut CpuEngine, TensorWrite) -> Result<()>,
) -> Result<()> {
    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        (engine, tensors::tensor(poison)?),
        |(engine, destination)| call(engine, TensorWrite::from_tensor(destination)),
        |(_, destination), ()| read(destination),
    );
    let case = case.reset(|(_, destination)| {
        with_values!(&poison.values, |values| {
            destination.as_slice_mut()?.copy_from_slice(values)
        });
        Ok(())
    });
    harness.run(threads, case)
}

/// Times an eager call on two leaves. On `eager-ad` they are tracked, and the reverse pass
/// runs after the clock, to show that the timed call recorded what it should.
pub fn eager(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut CpuEngine, &EagerTensor, &EagerTensor) -> Result<EagerTensor>,
) -> Result<()> {
    let runtime = EagerRuntime::new()?;
    let [lhs, rhs] = load.operands()?.each_ref().map(Input::dense);
    let (lhs, rhs) = (lhs?, rhs?);
    let leaf = |array| -> Result<EagerTensor> {
        let tensor = tensors::tensor(array)?;
        Ok(match load.route() {
            "eager-ad" => runtime.variable_from(tensor)?,
            _ => runtime.constant_from(tensor)?,
        })
    };
    let leaves = || anyhow::Ok([leaf(&lhs)?, leaf(&rhs)?]);

    let engine = engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        (engine, leaves()?),
        |(engine, [lhs, rhs])| call(engine, lhs, rhs),
        |(engine, leaves), output| {
            let mut outputs = Outputs::from(tensors::array(output.tensor_read())?);
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                output
                    .backward_with(engine, &runtime.constant_from(tensors::input(cotangent)?)?)?;
                for leaf in leaves {
                    let gradient = leaf.grad()?.context("a leaf has no gradient")?;
                    let gradient = gradient.to_tensor(engine)?;
                    outputs.gradients.extend(read(&gradient)?.values);
                }
            }
            Ok(outputs)
        },
    );
    let case = case.reset(|(_, old)| {
        *old = leaves()?;
        Ok(())
    });
    harness.run(threads, case)
}
