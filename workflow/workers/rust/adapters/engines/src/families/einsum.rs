use anyhow::{Context, Result};
use bench_worker::{Array, DotAxes, Harness, Input, Layout, Load, Timed, params, with_values};
use tenferro_cpu::CpuEngine;
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerSessionEinsumExt, TensorEinsumExt, TensorReadEinsumExt,
    TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{Tensor, TensorDot, TensorRead, TensorScalar, TensorWrite, TypedTensorView};

use super::Operation;
use crate::{
    eager, routes,
    tensors::{self, dot_config},
    traces::{self, Extension, Program},
};

pub const OPERATIONS: &[Operation] = &[("einsum", einsum)];

const EXTENSIONS: &[Extension] = &[tenferro_einsum::extension_module::<CpuEngine>];

fn einsum(load: &Load, harness: &mut Harness) -> Result<()> {
    let subscripts = &load.params::<params::Einsum>()?.subscripts;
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
    let views = buffers.iter().map(view);
    let views = views.collect::<Result<Vec<_>>>()?;
    routes::allocating(load, harness, |engine| {
        Ok(views.einsum_read(subscripts, engine)?)
    })
}

/// A view of what [`Input::view`] gave.
fn view((buffer, strides): &(Array, Vec<usize>)) -> Result<TensorRead<'_>> {
    let strides = strides.iter().map(|&n| n as isize).collect::<Vec<_>>();
    with_values!(&buffer.values, |values| {
        let view = TypedTensorView::from_slice(&buffer.shape, strides, 0, values)?;
        Ok(TensorRead::from_view(TensorScalar::tensor_view(view)))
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
                Ok(plan.execute_into(operands, engine, TensorWrite::from_tensor(out))?)
            })
        }
        "dot-general-into-shared" => {
            let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
            let [lhs, rhs] = tensors::operands(load)?;
            let poison = destination(operands, subscripts)?;
            routes::reusing(load, harness, &poison, |engine, out| {
                let (lhs, rhs) = (TensorRead::from_tensor(&lhs), TensorRead::from_tensor(&rhs));
                let out = TensorWrite::from_tensor(out);
                Ok(engine.dot_general_read_into(lhs, rhs, &config, out)?)
            })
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

fn destination(operands: &[&Tensor], subscripts: &str) -> Result<Array> {
    let result = operands.einsum(subscripts, &mut CpuEngine::serial())?;
    Ok(tensors::array(TensorRead::from_tensor(&result))?.poisoned())
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
