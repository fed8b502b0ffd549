use std::time::Duration;

use anyhow::{Context, Result};
use bench_worker::{
    Array, Case, Clock, DotAxes, Harness, Input, Layout, Load, Outputs, params, unsupported,
};
use tenferro_cpu::{CpuBatchPolicy, CpuBatchStrategy, CpuEngine, Pool, with_batch_policy};
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerSessionEinsumExt, TensorEinsumExt, TensorReadEinsumExt,
    TensorReadEinsumIntoExt, TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{DotGeneralConfig, Tensor, TensorRead, TensorWrite};

use super::Operation;
use crate::{
    calls::Calls,
    engine::Engine,
    routes,
    tensors::{self, Strided, dot_config},
    traces::{self, Extension, Program, extension},
};

pub const OPERATIONS: &[Operation] = &[("einsum", einsum)];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_einsum)];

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
    let mut engine = Engine::open(load)?;
    let buffers = load
        .inputs()
        .iter()
        .map(|input| Strided::new(&mut engine, input.view()?));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let views = buffers.iter().map(Strided::view);
    let views = views.collect::<Result<Vec<_>>>()?;
    if load.route() == "borrowed-into-shared" {
        let poison = destination(&mut engine, &views, subscripts)?;
        return routes::reusing(engine, harness, Layout::PLAIN, &poison, &|engine, out| {
            Ok(views.einsum_read_into(subscripts, engine, out)?)
        });
    }
    routes::allocating(engine, harness, |engine| {
        Ok(views.einsum_read(subscripts, engine)?)
    })
}

enum Operand {
    Owned(Tensor),
    Viewed(Strided),
}

impl Operand {
    fn of(engine: &mut Engine, input: &Input) -> Result<Self> {
        Ok(if input.is_view() {
            Self::Viewed(Strided::new(engine, input.view()?)?)
        } else {
            Self::Owned(tensors::input(engine, input)?)
        })
    }

    fn read(&self) -> Result<TensorRead<'_>> {
        match self {
            Self::Owned(tensor) => Ok(TensorRead::from_tensor(tensor)),
            Self::Viewed(buffer) => buffer.view(),
        }
    }
}

const POLICIES: &str = "the batch policies that this route measures";

/// One `dot_general`, under the batch policy that the route's variant names.
fn dot(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let (route, variant) = load.route_and_variant();
    let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
    let [lhs, rhs] = load.operands()?;
    let (mut engine, mut scoped) = (Engine::open(load)?, None);
    let cpu = engine.cpu(POLICIES)?;
    if let Some(variant) = variant {
        let policy = policy(load, variant, cpu.batch_policy())?;
        if variant.starts_with("scoped-") {
            scoped = Some(policy);
        } else {
            cpu.set_batch_policy(policy);
        }
    }
    let (lhs, rhs) = (
        Operand::of(&mut engine, lhs)?,
        Operand::of(&mut engine, rhs)?,
    );
    let operands = [lhs.read()?, rhs.read()?];
    let mut reused = None;
    if route == "dot-general-into-shared" {
        let poison = destination(&mut engine, &operands, subscripts)?;
        reused = Some((tensors::on_host(poison.clone())?, poison));
    }
    let case = Dot {
        engine,
        scoped,
        operands,
        config,
        reused,
        clock: Clock::default(),
    };
    harness.run(case.engine.threads(), case)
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
    engine: Engine,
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
        let mut time = |engine: &mut dyn tenferro_tensor::Engine| match &mut self.reused {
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
        let engine = self.engine.cpu(POLICIES)?;
        match self.scoped {
            Some(policy) => with_batch_policy(engine, policy, time)?,
            None => time(engine),
        }
    }

    fn outputs(&mut self) -> Result<Outputs> {
        match &self.reused {
            Some((destination, _)) => routes::read(&mut self.engine, destination),
            None => routes::read(&mut self.engine, self.clock.last()?),
        }
    }
}

fn owned(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let mut engine = Engine::open(load)?;
    let tensors = load
        .inputs()
        .iter()
        .map(|input| tensors::input(&mut engine, input));
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    let operands = &tensors.iter().collect::<Vec<_>>();
    let reads = &tensors
        .iter()
        .map(TensorRead::from_tensor)
        .collect::<Vec<_>>();
    let prepare = || anyhow::Ok(ConcreteEinsumPlan::prepare(operands, subscripts)?);

    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::allocating(engine, harness, |engine| {
            Ok(operands.einsum(subscripts, engine)?)
        }),
        "prepared-setup" => setup(engine, harness, prepare, |engine, plan| {
            Ok(plan.execute(operands, engine.get())?)
        }),
        "prepared-repeat" => {
            let plan = prepare()?;
            routes::allocating(
                engine,
                harness,
                |engine| Ok(plan.execute(operands, engine)?),
            )
        }
        "prepared-into-repeat" => {
            let (plan, poison) = (prepare()?, destination(&mut engine, reads, subscripts)?);
            routes::reusing(engine, harness, Layout::PLAIN, &poison, &|engine, out| {
                Ok(plan.execute_into(operands, engine, out)?)
            })
        }
        // Told no number, the pool takes a thread for each CPU that the process may use.
        "default-pool-fresh" | "default-pool-shared" => {
            *engine.cpu("a pool of threads")? = CpuEngine::new(Pool::builder().build()?);
            routes::allocating(engine, harness, |engine| {
                Ok(operands.einsum(subscripts, engine)?)
            })
        }
        "compiled-setup" => setup(
            engine,
            harness,
            || compile(operands, subscripts),
            |engine, graph| {
                let program = Program::new(engine, EXTENSIONS, graph, reads)?;
                program.run(engine, reads)?.pop().context("no output")
            },
        ),
        "trace" | "compiled-repeat" => traces::time(
            engine,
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
    engine: Engine,
    harness: &mut Harness,
    make: impl Fn() -> Result<Plan>,
    run: impl Fn(&mut Engine, &Plan) -> Result<Tensor>,
) -> Result<()> {
    routes::direct(
        engine,
        harness,
        |_| make(),
        |engine, plan| {
            let result = run(engine, plan)?;
            routes::read(engine, &result)
        },
    )
}

fn destination(engine: &mut Engine, operands: &[TensorRead], subscripts: &str) -> Result<Array> {
    let result = engine.aside(|engine| Ok(operands.einsum_read(subscripts, engine.get())?))?;
    Ok(tensors::array(engine, TensorRead::from_tensor(&result))?.poisoned())
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
