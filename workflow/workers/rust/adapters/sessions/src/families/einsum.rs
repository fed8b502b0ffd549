use anyhow::{Context, Result};
use bench_worker::{Array, DotAxes, Harness, Input, Layout, Load, params, with_values};
use tenferro_cpu::CpuBackend;
use tenferro_einsum::{
    ConcreteEinsumPlan, EagerEinsumExt, TensorEinsumExt, TensorReadEinsumExt, TraceContextEinsumExt,
};
use tenferro_runtime::CompiledGraph;
use tenferro_tensor::{
    BackendSessionHost, Tensor, TensorRead, TensorScalar, TensorWrite, TypedTensorView,
};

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
    match load.route() {
        "borrowed-fresh" | "borrowed-shared" => borrowed(load, harness, subscripts),
        "eager" | "eager-no-ad" | "eager-ad" => {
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
    let views = buffers.iter().map(view);
    let views = views.collect::<Result<Vec<_>>>()?;
    routes::allocating(load, harness, |session| {
        Ok(views.einsum_read(subscripts, session)?)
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
    let prepare = || anyhow::Ok(ConcreteEinsumPlan::prepare(operands, subscripts)?);

    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |session| {
            Ok(operands.einsum(subscripts, session)?)
        }),
        "prepared-setup" => setup(load, harness, prepare, |backend, plan| {
            Ok(backend.with_backend_session(|session| plan.execute(operands, session))?)
        }),
        "prepared-repeat" => {
            let plan = prepare()?;
            routes::allocating(load, harness, |s| Ok(plan.execute(operands, s)?))
        }
        "prepared-into-repeat" => {
            let plan = prepare()?;
            let poison = destination(operands, subscripts)?;
            routes::reusing(load, harness, &poison, |session, out| {
                Ok(plan.execute_into(operands, session, TensorWrite::from_tensor(out))?)
            })
        }
        "dot-general-into-shared" => {
            let config = dot_config!(DotAxes::of_subscripts(subscripts)?);
            let [lhs, rhs] = tensors::operands(load)?;
            let poison = destination(operands, subscripts)?;
            routes::reusing(load, harness, &poison, |session, out| {
                let (lhs, rhs) = (TensorRead::from_tensor(&lhs), TensorRead::from_tensor(&rhs));
                let out = TensorWrite::from_tensor(out);
                Ok(session.dot_general_read_into(lhs, rhs, &config, out)?)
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

fn destination(operands: &[&Tensor], subscripts: &str) -> Result<Array> {
    let result =
        scopes::backend(1)?.with_backend_session(|session| operands.einsum(subscripts, session))?;
    Ok(tensors::array(TensorRead::from_tensor(&result))?.poisoned())
}

fn compile(operands: &[&Tensor], subscripts: &str) -> Result<CompiledGraph> {
    traces::compile(operands, |trace, inputs| {
        Ok(trace.einsum(inputs, subscripts)?)
    })
}
