use anyhow::{Context, Result};
use bench_worker::{Array, Harness, Input, Load, Timed, unsupported};
use serde::Deserialize;
use tenferro_cpu::CpuEngine;
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerSessionEinsumExt, TensorEinsumExt, TensorReadEinsumExt,
    TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{DotGeneralConfig, Tensor, TensorDot, TensorRead};

use super::Operation;
use crate::{
    eager, routes,
    tensors::{self, Layout},
    traces::{self, Program},
};

pub const OPERATIONS: &[Operation] = &[("einsum", einsum)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params {
    subscripts: String,
}

fn einsum(load: &Load, harness: &mut Harness) -> Result<()> {
    let subscripts = &load.params::<Params>()?.subscripts;
    match load.route() {
        "borrowed-fresh" | "borrowed-shared" => borrowed(load, harness, subscripts),
        "eager" | "eager-no-ad" | "eager-ad" => {
            eager::forward(load, harness, Layout::PLAIN, |session, inputs| {
                let output = match inputs {
                    [lhs, rhs] => session.einsum(&[lhs, rhs], subscripts)?,
                    _ => session.einsum(&inputs.iter().collect::<Vec<_>>(), subscripts)?,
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
    routes::allocating(load, harness, |engine| {
        Ok(views.einsum_read(subscripts, engine)?)
    })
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
            let plan = prepare()?;
            let poison = destination(operands, subscripts)?;
            routes::reusing(load, harness, &poison, |engine, out| {
                Ok(plan.execute_into(operands, engine, out)?)
            })
        }
        "dot-general-into-shared" => {
            let (config, [lhs, rhs]) = (dot_config(subscripts)?, tensors::operands(load)?);
            let poison = destination(operands, subscripts)?;
            routes::reusing(load, harness, &poison, |engine, out| {
                let (lhs, rhs) = (TensorRead::from_tensor(&lhs), TensorRead::from_tensor(&rhs));
                Ok(engine.dot_general_read_into(lhs, rhs, &config, out)?)
            })
        }
        "compiled-setup" => setup(
            load,
            harness,
            || compile(operands, subscripts),
            |engine, graph| {
                let mut outputs = Program::new(engine, graph, reads)?.run(engine, reads)?;
                outputs.pop().context("no output")
            },
        ),
        "trace" | "compiled-repeat" => traces::time(
            load,
            harness,
            Layout::PLAIN,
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

fn destination(operands: &[&Tensor], subscripts: &str) -> Result<Array> {
    let result = operands.einsum(subscripts, &mut CpuEngine::serial())?;
    Ok(tensors::array(TensorRead::from_tensor(&result))?.poisoned())
}

/// The product that `subscripts` describe, if dot_general can give it without a transpose.
fn dot_config(subscripts: &str) -> Result<DotGeneralConfig> {
    let parts = subscripts.split_once("->").and_then(|(inputs, output)| {
        let (lhs, rhs) = inputs.split_once(',')?;
        Some([lhs, rhs, output].map(|labels| labels.chars().collect::<Vec<_>>()))
    });
    let [lhs, rhs, output] = parts.context("expected subscripts of the form lhs,rhs->output")?;
    let free = lhs.iter().filter(|label| !rhs.contains(label));
    let free = free.chain(rhs.iter().filter(|label| !lhs.contains(label)));
    let shared = |batch: bool| {
        let pairs = lhs.iter().enumerate().filter_map(|(left, label)| {
            let right = rhs.iter().position(|other| other == label)?;
            (output.contains(label) == batch).then_some((left, right))
        });
        pairs.collect::<(Vec<_>, Vec<_>)>()
    };
    let (contracted, batch) = (shared(false), shared(true));
    if !free
        .chain(batch.0.iter().map(|&axis| &lhs[axis]))
        .eq(&output)
    {
        return unsupported(format!("one dot_general cannot compute {subscripts}"));
    }
    Ok(DotGeneralConfig {
        lhs_contracting_dims: contracted.0.as_slice().into(),
        rhs_contracting_dims: contracted.1.as_slice().into(),
        lhs_batch_dims: batch.0.as_slice().into(),
        rhs_batch_dims: batch.1.as_slice().into(),
    })
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
