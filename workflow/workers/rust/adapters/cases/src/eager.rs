//! The eager routes.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use bench_worker::{Array, Case, Clock, Harness, Layout, Load, Mode, Outputs, Timed};

use crate::{
    api::{self, EagerSession, Engine, on_engine},
    routes,
    tenferro::{
        ad::{EagerRuntime, EagerTensor},
        tensor::{Tensor, TensorRead},
    },
    tensors::{self, Convention},
};

pub type Call<'a, const N: usize> =
    dyn Fn(&mut EagerSession, &[EagerTensor]) -> Result<[EagerTensor; N]> + Sync + 'a;

pub fn leaf(
    engine: &mut Engine,
    runtime: &Arc<EagerRuntime>,
    array: Array,
    tracked: bool,
) -> Result<EagerTensor> {
    let tensor = tensors::tensor(engine, array)?;
    engine.leaf(runtime, tensor, tracked)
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
    pub fn of(engine: &mut Engine, results: [EagerTensor; N]) -> Result<Self> {
        Self::copying(results, |result| {
            Ok(on_engine!(engine, result.to_tensor())?)
        })
    }

    pub fn in_session(s: &mut EagerSession, results: [EagerTensor; N]) -> Result<Self> {
        Self::copying(results, |result| api::copy_in_session(s, result))
    }

    /// An eager result can be a strided view that has done none of the moving yet.
    /// This belongs inside the clock, and copies only then, since `to_tensor` always does.
    fn copying(
        results: [EagerTensor; N],
        mut to_tensor: impl FnMut(&EagerTensor) -> Result<Tensor>,
    ) -> Result<Self> {
        let mut copies = [const { None }; N];
        for (result, copy) in results.iter().zip(&mut copies) {
            if !result.tensor_read().is_col_major_contiguous()? {
                *copy = Some(Box::new(to_tensor(result)?));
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
        |runtime, engine, inputs| engine.eager(runtime, |s| call(s, inputs)),
    )
}

/// Times eager calls. On `eager-ad` the leaves are tracked, and the reverse pass runs after
/// the clock, to show that the timed call recorded what it should.
pub fn time<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: Convention,
    call: impl Fn(&Arc<EagerRuntime>, &mut Engine, &[EagerTensor]) -> Result<[EagerTensor; N]> + Sync,
) -> Result<()> {
    let (mut engine, inputs) = (Engine::open(load)?, convention.inputs(load)?);
    let (runtime, scope) = (engine.eager_runtime(None)?, engine.scope());
    let tracked = (load.route() == "eager-ad").then(|| inputs.clone());
    let constants = leaves(&mut engine, &runtime, inputs, 0)?;
    let case = Timed::new(
        (engine, constants),
        |(engine, leaves)| {
            let results = call(&runtime, engine, leaves)?;
            Dense::of(engine, results)
        },
        |(engine, leaves), dense| {
            let mut outputs = dense.outputs(engine, convention, leaves)?;
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                let cotangent = leaf(engine, &runtime, convention.layout.input(cotangent)?, false)?;
                let result = &dense.results[0];
                on_engine!(engine, result.backward_with(&cotangent))?;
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
    scope.run(load, harness, case.wait(|(engine, _)| engine.wait()))
}

/// Times calls in a session that is entered before the clock.
pub fn shared<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    inputs: Vec<Array>,
    call: &Call<N>,
) -> Result<()> {
    let mut engine = Engine::open(load)?;
    let runtime = engine.eager_runtime(None)?;
    let case = Shared {
        leaves: leaves(&mut engine, &runtime, inputs, 0)?,
        engine,
        runtime,
        convention: convention.into(),
        call,
        clock: Clock::default(),
    };
    case.engine.scope().run(load, harness, case)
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
        let call = |s: &mut EagerSession| {
            let results = (self.call)(s, &self.leaves)?;
            Dense::in_session(s, results)
        };
        self.engine.eager(&self.runtime, |s| {
            routes::after(warm, calls, |calls| {
                self.clock
                    .time(calls, hold, s, |_, _| Ok(()), call, api::wait_in_session)
            })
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

/// What `backward` has left in the leaves.
pub fn gradients(
    engine: &mut Engine,
    layout: Layout,
    leaves: &[EagerTensor],
) -> Result<Vec<Array>> {
    let stored = leaves.iter().map(|leaf| {
        let gradient = leaf.grad()?.context("a leaf has no gradient")?;
        Ok(on_engine!(engine, gradient.to_tensor())?)
    });
    let stored = stored.collect::<Result<Vec<_>>>()?;
    Ok(tensors::outputs(engine, tensors::reads(&stored), layout)?.values)
}
