use anyhow::{Context, Result};
use bench_worker::{Array, DotAxes, Harness, Input, Layout, Load, params, unsupported};
use tenferro_cpu::CpuBackend;
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerEinsumExt, TensorEinsumExt, TensorReadEinsumExt,
    TensorReadEinsumIntoExt, TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{BackendSession, BackendSessionHost, Tensor, TensorRead, TensorWrite};

use super::Operation;
use crate::{
    eager, routes, scopes,
    tensors::{self, dot_config},
    traces::{self, Extension, Program},
};

pub const OPERATIONS: &[Operation] = &[("einsum", einsum)];

const EXTENSIONS: &[Extension] = &[tenferro_einsum::extension_module::<CpuBackend>];

fn einsum(load: &Load, harness: &mut Harness) -> Result<()> {
    let subscripts = &load.params::<params::Einsum>()?.subscripts;
    if let ("dot-general-into-shared" | "dot-general-shared", _) = load.route_and_variant() {
        return dot_general(load, harness, subscripts);
    }
    match load.route() {
        "borrowed-fresh" | "borrowed-into-shared" | "borrowed-shared" => {
            borrowed(load, harness, subscripts)
        }
        "eager" | "eager-no-ad" | "eager-ad" | "eager-shared" => {
            eager::forward(load, harness, Layout::PLAIN, |inputs| {
                let output = match inputs {
                    [lhs, rhs] => [lhs, rhs].einsum(subscripts)?,
                    _ => inputs.iter().collect::<Vec<_>>().einsum(subscripts)?,
                };
                Ok([output])
            })
        }
        _ => owned(load, harness, subscripts),
    }
}

fn borrowed(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let buffers = load.inputs().iter().map(Input::view);
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let views = buffers.iter().map(tensors::view);
    let views = views.collect::<Result<Vec<_>>>()?;
    if load.route() == "borrowed-into-shared" {
        return reusing(load, harness, &views, subscripts, |session, out| {
            Ok(views.einsum_read_into(subscripts, session, out)?)
        });
    }
    routes::allocating(load, harness, |session| {
        Ok(views.einsum_read(subscripts, session)?)
    })
}

fn dot_general(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    if load.route_and_variant().1.is_some() {
        return unsupported("this tenferro has no batch policy");
    }
    let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
    let [lhs, rhs] = load.operands()?;
    let (lhs, rhs) = (Operand::of(lhs)?, Operand::of(rhs)?);
    let reads = [lhs.read()?, rhs.read()?];
    if load.route() == "dot-general-into-shared" {
        return reusing(load, harness, &reads, subscripts, |session, out| {
            let [lhs, rhs] = reads.clone();
            Ok(session.dot_general_read_into(lhs, rhs, &config, out)?)
        });
    }
    routes::allocating(load, harness, |session| {
        let [lhs, rhs] = reads.clone();
        Ok(session.dot_general_read(lhs, rhs, &config)?)
    })
}

/// A tensor, unless the case asks for a view.
enum Operand {
    Owned(Box<Tensor>),
    Viewed(Box<(Array, Vec<usize>)>),
}

impl Operand {
    fn of(input: &Input) -> Result<Self> {
        Ok(if input.is_view() {
            Self::Viewed(input.view()?.into())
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

fn owned(load: &Load, harness: &mut Harness, subscripts: &str) -> Result<()> {
    let tensors = load.inputs().iter().map(tensors::input);
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    let operands = &tensors.iter().collect::<Vec<_>>();
    let prepare = || anyhow::Ok(ConcreteEinsumPlan::prepare(operands, subscripts)?);

    match load.route() {
        "concrete-fresh" | "concrete-shared" | "default-pool-fresh" | "default-pool-shared" => {
            routes::allocating(load, harness, |session| {
                Ok(operands.einsum(subscripts, session)?)
            })
        }
        "prepared-setup" => setup(load, harness, prepare, |backend, plan| {
            Ok(backend.with_backend_session(|session| plan.execute(operands, session))?)
        }),
        "prepared-repeat" => {
            let plan = prepare()?;
            routes::allocating(load, harness, |s| Ok(plan.execute(operands, s)?))
        }
        "prepared-into-repeat" => {
            let plan = prepare()?;
            let reads = tensors
                .iter()
                .map(TensorRead::from_tensor)
                .collect::<Vec<_>>();
            reusing(load, harness, &reads, subscripts, |session, out| {
                Ok(plan.execute_into(operands, session, out)?)
            })
        }
        "compiled-setup" => setup(
            load,
            harness,
            || compile(operands, subscripts),
            |backend, graph| {
                let program = Program::new(backend, EXTENSIONS, graph, operands)?;
                program.run(operands)?.pop().context("no output")
            },
        ),
        "trace" | "compiled-repeat" => traces::time(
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
    load: &Load,
    harness: &mut Harness,
    make: impl Fn() -> Result<Plan>,
    run: impl Fn(&mut CpuBackend, &Plan) -> Result<Tensor>,
) -> Result<()> {
    routes::unentered(
        load,
        harness,
        |_| make(),
        |backend, plan| routes::read(&run(backend, plan)?),
    )
}

/// Times a call that writes the einsum of these operands into a destination.
fn reusing(
    load: &Load,
    harness: &mut Harness,
    operands: &[TensorRead],
    subscripts: &str,
    call: impl Fn(&mut dyn BackendSession, TensorWrite) -> Result<()> + Sync,
) -> Result<()> {
    let result = scopes::aside(|session| Ok(operands.einsum_read(subscripts, session)?))?;
    let out = tensors::destination(result.shape(), result.dtype())?;
    routes::reusing(load, harness, Layout::PLAIN, out, tensors::poison, call)
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
