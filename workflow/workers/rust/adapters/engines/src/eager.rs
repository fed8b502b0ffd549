//! The eager routes.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use bench_worker::{Array, Case, Clock, Harness, Layout, Load, Mode, Outputs, Timed};
use tenferro_ad::{EagerRuntime, EagerSession, EagerTensor};
use tenferro_runtime::ExecutionEngine;
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    engine::Engine,
    tensors::{self, Convention},
};

pub type Call<'a, const N: usize> =
    dyn Fn(&mut EagerSession, &[EagerTensor]) -> Result<[EagerTensor; N]> + 'a;

pub fn leaf(
    engine: &mut Engine,
    runtime: &Arc<EagerRuntime>,
    array: Array,
    tracked: bool,
) -> Result<EagerTensor> {
    let tensor = tensors::tensor(engine, array)?;
    // A leaf keeps a copy of its tensor, which on a card only a session can make.
    let leaf = match (engine.is_cpu(), tracked) {
        (true, true) => runtime.variable_from(tensor),
        (true, false) => runtime.constant_from(tensor),
        (false, true) => runtime.with_eager_session(engine.get(), |s| s.variable_from(tensor)),
        (false, false) => runtime.with_eager_session(engine.get(), |s| s.constant_from(tensor)),
    }?;
    engine.wait()?;
    Ok(leaf)
}

/// A case's inputs as leaves, of which the first `tracked` record gradients.
pub fn leaves(
    engine: &mut Engine,
    runtime: &Arc<EagerRuntime>,
    inputs: Vec<Array>,
    tracked: usize,
) -> Result<Vec<EagerTensor>> {
    let each = |(index, array)| leaf(engine, runtime, array, index < tracked);
    inputs.into_iter().enumerate().map(each).collect()
}

/// Eager results, each with its dense copy if it needed one.
pub struct Dense<const N: usize> {
    pub results: [EagerTensor; N],
    copies: [Option<Box<Tensor>>; N],
}

impl<const N: usize> Dense<N> {
    /// An eager result can be a strided view that has done none of the moving yet.
    /// This belongs inside the clock, and copies only then, since `to_tensor` always does.
    pub fn of(results: [EagerTensor; N], engine: &mut dyn tenferro_tensor::Engine) -> Result<Self> {
        let mut copies = [const { None }; N];
        for (result, copy) in results.iter().zip(&mut copies) {
            if !result.tensor_read().is_col_major_contiguous()? {
                *copy = Some(Box::new(result.to_tensor(engine)?));
            }
        }
        Ok(Self { results, copies })
    }

    /// Eager tensors can share a buffer, so each output says whether it lies in an input's.
    pub fn outputs(
        &self,
        engine: &mut Engine,
        convention: impl Into<Convention>,
        inputs: &[EagerTensor],
    ) -> Result<Outputs> {
        let pairs = self.results.iter().zip(&self.copies);
        let reads = pairs.map(|(result, copy)| match copy {
            Some(copy) => TensorRead::from_tensor(copy),
            None => result.tensor_read(),
        });
        let mut outputs = tensors::outputs(engine, reads.clone(), convention)?;
        for (output, read) in outputs.values.iter_mut().zip(reads) {
            for input in inputs {
                output.facts.aliases_input |=
                    tensors::share_memory(read.clone(), input.tensor_read())?;
            }
        }
        Ok(outputs)
    }
}

/// Times a call that enters an eager session of its own.
pub fn forward<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    call: &Call<N>,
) -> Result<()> {
    time(
        load,
        harness,
        convention.into(),
        |runtime, engine, inputs| {
            runtime.with_eager_session(engine, |session| call(session, inputs))
        },
    )
}

/// Times eager calls. On `eager-ad` the leaves are tracked, and the reverse pass runs after
/// the clock, to show that the timed call recorded what it should.
pub fn time<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: Convention,
    call: impl Fn(
        &Arc<EagerRuntime>,
        &mut dyn ExecutionEngine,
        &[EagerTensor],
    ) -> Result<[EagerTensor; N]>,
) -> Result<()> {
    let (runtime, inputs) = (EagerRuntime::new()?, convention.layout.inputs(load)?);
    let tracked = (load.route() == "eager-ad").then(|| inputs.clone());
    let mut engine = Engine::open(load)?;
    let (threads, constants) = (engine.threads(), leaves(&mut engine, &runtime, inputs, 0)?);
    let case = Timed::new(
        (engine, constants),
        |(engine, leaves)| Dense::of(call(&runtime, engine.get(), leaves)?, engine.get()),
        |(engine, leaves), dense| {
            let mut outputs = dense.outputs(engine, convention, leaves)?;
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                let cotangent = leaf(engine, &runtime, convention.layout.input(cotangent)?, false)?;
                dense.results[0].backward_with(engine.get(), &cotangent)?;
                outputs.gradients = gradients(engine, convention.layout, leaves)?;
            }
            Ok(outputs)
        },
    );
    let case = case.reset(|(engine, old), _| {
        if let Some(inputs) = &tracked {
            *old = leaves(engine, &runtime, inputs.clone(), inputs.len())?;
        }
        Ok(())
    });
    harness.run(threads, case.wait(|(engine, _)| engine.wait()))
}

/// Times calls in a session that is entered before the clock.
pub fn shared<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    inputs: Vec<Array>,
    call: &Call<N>,
) -> Result<()> {
    let (runtime, mut engine) = (EagerRuntime::new()?, Engine::open(load)?);
    let case = Shared {
        leaves: leaves(&mut engine, &runtime, inputs, 0)?,
        engine,
        runtime,
        convention: convention.into(),
        call,
        clock: Clock::default(),
    };
    harness.run(case.engine.threads(), case)
}

struct Shared<'a, const N: usize> {
    engine: Engine,
    leaves: Vec<EagerTensor>,
    runtime: Arc<EagerRuntime>,
    convention: Convention,
    call: &'a Call<'a, N>,
    clock: Clock<Dense<N>>,
}

impl<const N: usize> Case for Shared<'_, N> {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        let call = |session: &mut EagerSession| {
            let results = (self.call)(session, &self.leaves)?;
            Dense::of(results, session.backend_session())
        };
        self.runtime
            .with_eager_session(self.engine.get(), |session| {
                let mut time = |calls| {
                    self.clock
                        .time(calls, hold, session, |_, _| Ok(()), call, wait)
                };
                time(warm)?;
                time(calls)
            })
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.clock.mode = mode;
        Ok(())
    }

    fn outputs(&mut self) -> Result<Outputs> {
        self.clock
            .last()?
            .outputs(&mut self.engine, self.convention, &self.leaves)
    }
}

#[inline]
fn wait(_session: &mut EagerSession) -> Result<()> {
    #[cfg(feature = "cuda")]
    crate::cuda::wait(_session.backend_session())?;
    Ok(())
}

/// What `backward` has left in the leaves.
pub fn gradients(
    engine: &mut Engine,
    layout: Layout,
    leaves: &[EagerTensor],
) -> Result<Vec<Array>> {
    let stored = leaves.iter().map(|leaf| {
        Ok(leaf
            .grad()?
            .context("a leaf has no gradient")?
            .to_tensor(engine.get())?)
    });
    let stored = stored.collect::<Result<Vec<_>>>()?;
    Ok(tensors::outputs(engine, stored.iter().map(TensorRead::from_tensor), layout)?.values)
}
