use std::time::Duration;

use anyhow::{Context, Result};
use bench_worker::{
    Array, Case, Clock, DotAxes, Harness, Input, Layout, Load, Outputs, Timed, params, unsupported,
};
use tenferro_cpu::{CpuBatchPolicy, CpuBatchStrategy, CpuEngine, Pool, with_batch_policy};
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerSessionEinsumExt, TensorEinsumExt, TensorReadEinsumExt,
    TensorReadEinsumIntoExt, TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{DotGeneralConfig, Engine, Tensor, TensorRead, TensorWrite};

use super::Operation;
use crate::{
    calls::Calls,
    routes,
    tensors::{self, dot_config},
    traces::{self, Extension, Program},
};

pub const OPERATIONS: &[Operation] = &[("einsum", einsum)];

const EXTENSIONS: &[Extension] = &[tenferro_einsum::extension_module::<CpuEngine>];

fn einsum(load: &Load, harness: &mut Harness) -> Result<()> {
    let subscripts = &load.params::<params::Einsum>()?.subscripts;
    match load.route_and_variant() {
        ("borrowed-fresh" | "borrowed-shared" | "borrowed-into-shared", None) => {
            borrowed(load, harness, subscripts)
        }
        ("dot-general-shared" | "dot-general-into-shared", _) => dot(load, harness, subscripts),
        ("eager" | "eager-no-ad" | "eager-ad" | "eager-shared", None) => Calls::new(Layout::PLAIN)
            .eager(|session, inputs| {
                let output = match inputs {
                    [lhs, rhs] => session.einsum(&[lhs, rhs], subscripts)?,
                    _ => session.einsum(&inputs.iter().collect::<Vec<_>>(), subscripts)?,
                };
                Ok([output])
            })
            .time(load, harness),
        _ => owned(load, harness, subscripts),
    }
}

fn borrowed(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let buffers = load.inputs().iter().map(Input::view);
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let views = buffers.iter().map(tensors::view);
    let views = views.collect::<Result<Vec<_>>>()?;
    if load.route() == "borrowed-into-shared" {
        let poison = destination(&views, subscripts)?;
        return routes::reusing(load, harness, Layout::PLAIN, &poison, &|engine, out| {
            Ok(views.einsum_read_into(subscripts, engine, out)?)
        });
    }
    routes::allocating(load, harness, |engine| {
        Ok(views.einsum_read(subscripts, engine)?)
    })
}

enum Operand {
    Owned(Box<Tensor>),
    Viewed((Array, Vec<usize>)),
}

impl Operand {
    fn of(input: &Input) -> Result<Self> {
        Ok(if input.is_view() {
            Self::Viewed(input.view()?)
        } else {
            Self::Owned(tensors::input(input)?.into())
        })
    }

    fn read(&self) -> Result<TensorRead<'_>> {
        match self {
            Self::Owned(tensor) => Ok(TensorRead::from_tensor(tensor)),
            Self::Viewed(buffer) => tensors::view(buffer),
        }
    }
}

/// One `dot_general`, under the batch policy that the route's variant names.
fn dot(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let (route, variant) = load.route_and_variant();
    let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
    let [lhs, rhs] = load.operands()?;
    let (lhs, rhs) = (Operand::of(lhs)?, Operand::of(rhs)?);
    let operands = [lhs.read()?, rhs.read()?];
    let (mut engine, mut scoped) = (routes::engine(load.threads)?, None);
    if let Some(variant) = variant {
        let policy = policy(load, variant, engine.batch_policy())?;
        if variant.starts_with("scoped-") {
            scoped = Some(policy);
        } else {
            engine.set_batch_policy(policy);
        }
    }
    let mut reused = None;
    if route == "dot-general-into-shared" {
        let poison = destination(&operands, subscripts)?;
        reused = Some((tensors::tensor(poison.clone())?, poison));
    }
    let case = Dot {
        engine,
        scoped,
        operands,
        config,
        reused,
        clock: Clock::default(),
    };
    harness.run(case.engine.num_threads(), case)
}

fn policy(load: &Load, variant: &str, usual: CpuBatchPolicy) -> Result<CpuBatchPolicy> {
    Ok(match variant {
        "backend-outer-min-items-4096" | "scoped-outer-min-items-4096" => {
            usual.with_model(usual.model.with_min_items(4096))
        }
        "backend-lane-min-work-0" | "scoped-lane-min-work-0" => {
            usual.with_model(usual.model.with_min_work_per_lane_ns(0.0))
        }
        "forced-sequential" => usual.with_strategy(CpuBatchStrategy::Sequential),
        // tenferro has renamed these two since the routes were named.
        "forced-outer-parallel" => usual.with_strategy(CpuBatchStrategy::Outer),
        "forced-provider-items" => usual.with_strategy(CpuBatchStrategy::Inner),
        "forced-whole-batch-vendor" => {
            return unsupported("tenferro has no strategy that hands a whole batch to the vendor");
        }
        _ => return load.unknown_route(),
    })
}

struct Dot<'a> {
    engine: CpuEngine,
    scoped: Option<CpuBatchPolicy>,
    operands: [TensorRead<'a>; 2],
    config: DotGeneralConfig,
    /// The destination, and the poison that it starts each interval with.
    reused: Option<(Tensor, Array)>,
    clock: Clock<Tensor>,
}

impl Case for Dot<'_> {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        let ([lhs, rhs], config) = (&self.operands, &self.config);
        let mut time = |engine: &mut dyn Engine| match &mut self.reused {
            None => self.clock.time(
                calls,
                hold,
                &mut (),
                |_, _| Ok(()),
                |_| Ok(engine.dot_general_read(lhs.clone(), rhs.clone(), config)?),
                |_| Ok(()),
            ),
            Some((destination, poison)) => Clock::default().time(
                calls,
                hold,
                destination,
                |destination, _| routes::restore(destination, poison),
                |destination| {
                    let out = TensorWrite::from_tensor(destination);
                    Ok(engine.dot_general_read_into(lhs.clone(), rhs.clone(), config, out)?)
                },
                |_| Ok(()),
            ),
        };
        match self.scoped {
            Some(policy) => with_batch_policy(&mut self.engine, policy, time)?,
            None => time(&mut self.engine),
        }
    }

    fn outputs(&mut self) -> Result<Outputs> {
        match &self.reused {
            Some((destination, _)) => routes::read(destination),
            None => routes::read(self.clock.last()?),
        }
    }
}

fn owned(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let tensors = load.inputs().iter().map(tensors::input);
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    let operands = &tensors.iter().collect::<Vec<_>>();
    let reads = &tensors
        .iter()
        .map(TensorRead::from_tensor)
        .collect::<Vec<_>>();
    let prepare = || anyhow::Ok(ConcreteEinsumPlan::prepare(operands, subscripts)?);

    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |engine| {
            Ok(operands.einsum(subscripts, engine)?)
        }),
        "prepared-setup" => setup(load, harness, prepare, |engine, plan| {
            Ok(plan.execute(operands, engine)?)
        }),
        "prepared-repeat" => {
            let plan = prepare()?;
            routes::allocating(load, harness, |engine| Ok(plan.execute(operands, engine)?))
        }
        "prepared-into-repeat" => {
            let (plan, poison) = (prepare()?, destination(reads, subscripts)?);
            routes::reusing(load, harness, Layout::PLAIN, &poison, &|engine, out| {
                Ok(plan.execute_into(operands, engine, out)?)
            })
        }
        // Told no number, the pool takes a thread for each CPU that the process may use.
        "default-pool-fresh" | "default-pool-shared" => {
            let engine = CpuEngine::new(Pool::builder().build()?);
            let threads = engine.num_threads();
            let case = Timed::new(
                engine,
                |engine| Ok(operands.einsum(subscripts, engine)?),
                |_, output| routes::read(output),
            );
            harness.run(threads, case)
        }
        "compiled-setup" => setup(
            load,
            harness,
            || compile(operands, subscripts),
            |engine, graph| {
                let program = Program::new(engine, EXTENSIONS, graph, reads)?;
                program.run(engine, reads)?.pop().context("no output")
            },
        ),
        "trace" | "compiled-repeat" => traces::time(
            load,
            harness,
            Layout::PLAIN,
            EXTENSIONS,
            &compile(operands, subscripts)?,
            reads,
        ),
        _ => load.unknown_route(),
    }
}

/// Times the making of a plan. The last one made is run afterwards, for the check.
fn setup<Plan>(
    load: &Load,
    harness: &mut Harness,
    make: impl Fn() -> Result<Plan>,
    run: impl Fn(&mut CpuEngine, &Plan) -> Result<Tensor>,
) -> Result<()> {
    let engine = routes::engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        engine,
        |_| make(),
        |engine, plan| routes::read(&run(engine, plan)?),
    );
    harness.run(threads, case)
}

fn destination(operands: &[TensorRead], subscripts: &str) -> Result<Array> {
    let result = operands.einsum_read(subscripts, &mut CpuEngine::serial())?;
    Ok(tensors::array(TensorRead::from_tensor(&result))?.poisoned())
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
