//! The eager routes.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use bench_worker::{Array, Case, Clock, Harness, Layout, Load, Outputs, Timed};
use tenferro_ad::{EagerRuntime, EagerSession, EagerTensor};
use tenferro_cpu::CpuEngine;
use tenferro_tensor::{Engine, Tensor, TensorRead};

use crate::{
    routes,
    tensors::{self, Convention},
};

pub type Call<'a, const N: usize> =
    dyn Fn(&mut EagerSession, &[EagerTensor]) -> Result<[EagerTensor; N]> + 'a;

/// A case's inputs as leaves, of which the first `tracked` record gradients.
pub fn leaves(
    runtime: &Arc<EagerRuntime>,
    inputs: Vec<Array>,
    tracked: usize,
) -> Result<Vec<EagerTensor>> {
    let leaf = |(index, array)| {
        let tensor = tensors::tensor(array)?;
        Ok(if index < tracked {
            runtime.variable_from(tensor)?
        } else {
            runtime.constant_from(tensor)?
        })
    };
    inputs.into_iter().enumerate().map(leaf).collect()
}

/// Eager results, each with its dense copy if it needed one.
pub struct Dense<const N: usize> {
    pub results: [EagerTensor; N],
    copies: [Option<Box<Tensor>>; N],
}

impl<const N: usize> Dense<N> {
    /// An eager result can be a strided view that has done none of the moving yet.
    /// This belongs inside the clock, and copies only then, since `to_tensor` always does.
    pub fn of(results: [EagerTensor; N], engine: &mut dyn Engine) -> Result<Self> {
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
        convention: impl Into<Convention>,
        inputs: &[EagerTensor],
    ) -> Result<Outputs> {
        let pairs = self.results.iter().zip(&self.copies);
        let reads = pairs.map(|(result, copy)| match copy {
            Some(copy) => TensorRead::from_tensor(copy),
            None => result.tensor_read(),
        });
        let mut outputs = tensors::outputs(reads.clone(), convention)?;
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
    call: impl Fn(&Arc<EagerRuntime>, &mut CpuEngine, &[EagerTensor]) -> Result<[EagerTensor; N]>,
) -> Result<()> {
    let (runtime, inputs) = (EagerRuntime::new()?, convention.layout.inputs(load)?);
    let tracked = (load.route() == "eager-ad").then(|| inputs.clone());
    let engine = routes::engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        (engine, leaves(&runtime, inputs, 0)?),
        |(engine, leaves)| Dense::of(call(&runtime, engine, leaves)?, engine),
        |(engine, leaves), dense| {
            let mut outputs = dense.outputs(convention, leaves)?;
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                let cotangent = tensors::tensor(convention.layout.input(cotangent)?)?;
                dense.results[0].backward_with(engine, &runtime.constant_from(cotangent)?)?;
                outputs.gradients = gradients(engine, convention.layout, leaves)?;
            }
            Ok(outputs)
        },
    );
    let case = case.reset(|(_, old), _| {
        if let Some(inputs) = &tracked {
            *old = leaves(&runtime, inputs.clone(), inputs.len())?;
        }
        Ok(())
    });
    harness.run(threads, case)
}

/// Times calls in a session that is entered before the clock.
pub fn shared<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    inputs: Vec<Array>,
    call: &Call<N>,
) -> Result<()> {
    let runtime = EagerRuntime::new()?;
    let case = Shared {
        engine: routes::engine(load.threads)?,
        leaves: leaves(&runtime, inputs, 0)?,
        runtime,
        convention: convention.into(),
        call,
        clock: Clock::default(),
    };
    harness.run(case.engine.num_threads(), case)
}

struct Shared<'a, const N: usize> {
    engine: CpuEngine,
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
            .with_eager_session(&mut self.engine, |session| {
                let mut time = |calls| {
                    self.clock
                        .time(calls, hold, session, |_, _| Ok(()), call, |_| Ok(()))
                };
                time(warm)?;
                time(calls)
            })
    }

    fn outputs(&mut self) -> Result<Outputs> {
        self.clock.last()?.outputs(self.convention, &self.leaves)
    }
}

/// What `backward` has left in the leaves.
pub fn gradients(
    engine: &mut CpuEngine,
    layout: Layout,
    leaves: &[EagerTensor],
) -> Result<Vec<Array>> {
    let stored = leaves.iter().map(|leaf| {
        Ok(leaf
            .grad()?
            .context("a leaf has no gradient")?
            .to_tensor(engine)?)
    });
    let stored = stored.collect::<Result<Vec<_>>>()?;
    Ok(tensors::outputs(stored.iter().map(TensorRead::from_tensor), layout)?.values)
}
