//! ONNX's operators, each lowered to tenferro's calls before the clock.

use anyhow::Result;
use bench_worker::{
    DotAxes, Harness, Load,
    onnx::{Call, Gather, LAYOUT, Library, Lowered, Slice, Step, Value, lower},
};
use tenferro_runtime::{
    ExecutionEngine, GatherConfig, GraphCompiler, SliceConfig, TensorSessionOpsExt, TracedTensor,
};
use tenferro_tensor::{DotGeneralConfig, Tensor, TensorRead};

use super::Operation;
use crate::{
    engine::Engine,
    routes,
    tensors::{self, dot_config},
    traces,
};

pub const OPERATIONS: &[Operation] = &[("onnx_chain", onnx_chain)];

struct Tenferro;

impl Library for Tenferro {
    const NAME: &str = "tenferro";
    type Dot = DotGeneralConfig;
    type Gather = GatherConfig;
    type Slice = SliceConfig;

    fn dot(axes: DotAxes) -> DotGeneralConfig {
        dot_config!(axes)
    }

    fn gather(gather: Gather) -> GatherConfig {
        GatherConfig {
            offset_dims: gather.offset_dims,
            collapsed_slice_dims: vec![gather.axis],
            start_index_map: vec![gather.axis],
            index_vector_dim: gather.index_vector_dim,
            slice_sizes: gather.slice_sizes,
        }
    }

    fn slice(slice: Slice) -> SliceConfig {
        SliceConfig {
            starts: slice.starts,
            limits: slice.limits,
            strides: slice.strides,
        }
    }
}

/// Defines a function that takes one step, on tensors or on traced ones.
macro_rules! stepper {
    ($name:ident, $tensor:ident $(, $engine:ident)?) => {
        fn $name(
            Step(call, operands): &Step<Tenferro>,
            inputs: &[$tensor],
            results: &[$tensor],
            $($engine: &mut dyn ExecutionEngine)?
        ) -> Result<$tensor> {
            let x = |place: usize| match operands[place] {
                Value::Input(at) => &inputs[at],
                Value::Result(at) => &results[at],
            };
            Ok(match call {
                Call::Add => x(0).add(x(1) $(, $engine)?)?,
                Call::Sub => x(0).sub(x(1) $(, $engine)?)?,
                Call::Mul => x(0).mul(x(1) $(, $engine)?)?,
                Call::Div => x(0).div(x(1) $(, $engine)?)?,
                Call::Rem => x(0).rem(x(1) $(, $engine)?)?,
                Call::Maximum => x(0).maximum(x(1) $(, $engine)?)?,
                Call::Sigmoid => x(0).sigmoid($($engine)?)?,
                Call::Scale(factor) => x(0).scale_real(*factor $(, $engine)?)?,
                Call::Softmax(axis) => x(0).softmax(*axis $(, $engine)?)?,
                Call::Mean(axes) => x(0).reduce_mean(Some(axes) $(, $engine)?)?,
                Call::Reshape(shape) => x(0).reshape(shape.as_slice() $(, $engine)?)?,
                Call::Broadcast(shape, axes) => x(0).broadcast_in_dim(shape, axes $(, $engine)?)?,
                Call::Dot(config) => x(0).dot_general(x(1), config.clone() $(, $engine)?)?,
                Call::Gather(config) => x(0).gather(x(1), config.clone() $(, $engine)?)?,
                Call::Slice(config) => x(0).slice(config.clone() $(, $engine)?)?,
                Call::Concatenate(axis) => {
                    let parts = Vec::from_iter((0..operands.len()).map(x));
                    $tensor::concatenate(&parts, *axis $(, $engine)?)?
                }
            })
        }
    };
}

stepper!(directly, Tensor, engine);
stepper!(traced, TracedTensor);

fn onnx_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let Lowered {
        inputs,
        steps,
        first_output,
    } = lower(load)?;
    let mut engine = Engine::open(load)?;
    let inputs = inputs
        .into_iter()
        .map(|array| tensors::tensor(&mut engine, array));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::direct(
            engine,
            harness,
            |engine| {
                let mut results = Vec::with_capacity(steps.len());
                for step in &steps {
                    results.push(directly(step, &inputs, &results, engine.get())?);
                }
                results.drain(..first_output);
                Ok(results)
            },
            |engine, results| {
                tensors::outputs(engine, results.iter().map(TensorRead::from_tensor), LAYOUT)
            },
        ),
        "trace" => {
            let inputs = inputs.into_iter();
            let inputs = inputs.map(TracedTensor::from_tensor_concrete_shape);
            let (inputs, mut results) = (inputs.collect::<Result<Vec<_>, _>>()?, Vec::new());
            for step in &steps {
                results.push(traced(step, &inputs, &results)?);
            }
            let graph =
                GraphCompiler::new().compile_many(&Vec::from_iter(&results[first_output..]))?;
            traces::time(engine, harness, LAYOUT, &[], &graph, &[])
        }
        _ => load.unknown_route(),
    }
}
