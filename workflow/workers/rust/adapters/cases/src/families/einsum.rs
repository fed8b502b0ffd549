mod own;

use std::time::Duration;

use anyhow::{Context, Result};
use bench_worker::{Array, Case, Clock, DotAxes, Harness, Input, Layout, Load, Outputs, params};
use own::{Policy, UnderPolicy};

use super::Operation;
use crate::{
    api::{Engine, Extension, Program, direct, eager, extension, traits::*},
    calls::Calls,
    routes,
    tenferro::{
        einsum::ConcreteEinsumPlan,
        runtime::CompiledGraph,
        tensor::{DotGeneralConfig, Tensor, TensorRead, TensorWrite},
    },
    tensors::{self, Strided, dot_config},
    traces,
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
            .eager(|s, inputs| {
                // Two operands need no list on the heap.
                let operands: &[_] = match inputs {
                    [lhs, rhs] => &[lhs, rhs],
                    _ => &inputs.iter().collect::<Vec<_>>(),
                };
                Ok(eager!(s, operands.einsum(subscripts))?)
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
        return routes::reusing(engine, load, harness, Layout::PLAIN, &poison, &|e, out| {
            Ok(direct!(e, views.einsum_read_into(subscripts), out)?)
        });
    }
    routes::allocating(engine, load, harness, |e| {
        Ok(direct!(e, views.einsum_read(subscripts))?)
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

/// One `dot_general`, under the batch policy that the route's variant names.
fn dot(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
    let [lhs, rhs] = load.operands()?;
    let mut engine = Engine::open(load)?;
    routes::require_cpu(&engine, "the batch policies that this route measures")?;
    let policy = Policy::of(load, &mut engine)?;
    let (lhs, rhs) = (
        Operand::of(&mut engine, lhs)?,
        Operand::of(&mut engine, rhs)?,
    );
    let operands = [lhs.read()?, rhs.read()?];
    let mut reused = None;
    if load.route_and_variant().0 == "dot-general-into-shared" {
        let poison = destination(&mut engine, &operands, subscripts)?;
        reused = Some((tensors::on_host(poison.clone())?, poison));
    }
    let case = Dot {
        engine,
        policy,
        operands,
        config,
        reused,
        clock: Clock::default(),
    };
    harness.run(case.engine.threads(), case)
}

struct Dot<'a> {
    engine: Engine,
    policy: Policy,
    operands: [TensorRead<'a>; 2],
    config: DotGeneralConfig,
    /// The destination, and the poison that it starts each interval with.
    reused: Option<(Tensor, Array)>,
    clock: Clock<Tensor>,
}

impl Case for Dot<'_> {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        let ([lhs, rhs], config) = (&self.operands, &self.config);
        let mut time = |e: &mut dyn UnderPolicy, calls| match &mut self.reused {
            None => self.clock.time(
                calls,
                hold,
                &mut (),
                |_, _| Ok(()),
                |_| Ok(e.dot_general_read(lhs.clone(), rhs.clone(), config)?),
                |_| Ok(()),
            ),
            Some((destination, poison)) => Clock::default().time(
                calls,
                hold,
                destination,
                |destination, _| routes::restore(destination, poison),
                |destination| {
                    let out = TensorWrite::from_tensor(destination);
                    Ok(e.dot_general_read_into(lhs.clone(), rhs.clone(), config, out)?)
                },
                |_| Ok(()),
            ),
        };
        self.policy.enter(&mut self.engine, |e| {
            routes::after(warm, calls, |calls| time(e, calls))
        })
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
    let prepare = || anyhow::Ok(ConcreteEinsumPlan::prepare(operands, subscripts)?);
    if load.route().starts_with("default-pool-") {
        routes::require_cpu(&engine, "a pool of threads")?;
    }

    match load.route() {
        "concrete-fresh" | "concrete-shared" | "default-pool-fresh" | "default-pool-shared" => {
            routes::allocating(engine, load, harness, |e| {
                Ok(direct!(e, operands.einsum(subscripts))?)
            })
        }
        "prepared-setup" => setup(engine, harness, prepare, |engine, plan| {
            engine.enter(|e| Ok(direct!(e, plan.execute(operands))?))
        }),
        "prepared-repeat" => {
            let plan = prepare()?;
            routes::allocating(engine, load, harness, |e| {
                Ok(direct!(e, plan.execute(operands))?)
            })
        }
        "prepared-into-repeat" => {
            let reads = Vec::from_iter(tensors::reads(&tensors));
            let (plan, poison) = (prepare()?, destination(&mut engine, &reads, subscripts)?);
            routes::reusing(engine, load, harness, Layout::PLAIN, &poison, &|e, out| {
                Ok(direct!(e, plan.execute_into(operands), out)?)
            })
        }
        "compiled-setup" => setup(
            engine,
            harness,
            || compile(operands, subscripts),
            |engine, graph| {
                let program = Program::new(engine, EXTENSIONS, graph, operands)?;
                program.run(engine)?.pop().context("no output")
            },
        ),
        "trace" | "compiled-repeat" => traces::time(
            engine,
            load,
            harness,
            Layout::PLAIN,
            EXTENSIONS,
            &compile(operands, subscripts)?,
            operands,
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
    routes::unentered(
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
    let result = routes::aside(engine, |e| {
        Ok(direct!(e, operands.einsum_read(subscripts))?)
    })?;
    Ok(tensors::array(engine, TensorRead::from_tensor(&result))?.poisoned())
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
