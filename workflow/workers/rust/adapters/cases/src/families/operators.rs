//! ONNX's operators, each lowered to tenferro's calls before the clock.

use anyhow::{Result, bail};
use bench_worker::{
    DotAxes, Harness, Load,
    onnx::{Call, Gather, Gemm, LAYOUT, Library, Lowered, Slice, Step, Value, lower},
};

use super::Operation;
use crate::{
    api::{self, Engine, Entered, direct, traced, traits::*},
    routes,
    tenferro::{
        runtime::{GatherConfig, GraphCompiler, SliceConfig, TracedTensor},
        tensor::{
            ContractionScalar, DType, DotGeneralAccumulation, DotGeneralConfig, Tensor, TensorRead,
            TensorWrite,
        },
    },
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

/// Defines a function that takes one step, with each call in the form `$form`.
macro_rules! stepper {
    ($name:ident, $tensor:ident, $gemm:ident, $form:ident $(, $e:ident)?) => {
        fn $name(
            Step(call, operands): &Step<Tenferro>,
            inputs: &[$tensor],
            results: &[$tensor],
            $($e: &mut dyn Entered)?
        ) -> Result<$tensor> {
            let at = |place: usize| match operands[place] {
                Value::Input(index) => &inputs[index],
                Value::Result(index) => &results[index],
            };
            let x = at(0);
            Ok(match call {
                Call::Add => $form!($($e,)? x.add(at(1)))?,
                Call::Sub => $form!($($e,)? x.sub(at(1)))?,
                Call::Mul => $form!($($e,)? x.mul(at(1)))?,
                Call::Div => $form!($($e,)? x.div(at(1)))?,
                Call::Rem => $form!($($e,)? x.rem(at(1)))?,
                Call::Maximum => $form!($($e,)? x.maximum(at(1)))?,
                Call::Sigmoid => $form!($($e,)? x.sigmoid())?,
                Call::Scale(factor) => $form!($($e,)? x.scale_real(*factor))?,
                Call::Softmax(axis) => $form!($($e,)? x.softmax(*axis))?,
                Call::Mean(axes) => $form!($($e,)? x.reduce_mean(Some(axes)))?,
                Call::Reshape(shape) => $form!($($e,)? x.reshape(shape.as_slice()))?,
                Call::Broadcast(shape, axes) => $form!($($e,)? x.broadcast_in_dim(shape, axes))?,
                Call::Dot(config) => $form!($($e,)? x.dot_general(at(1), config.clone()))?,
                Call::Gemm(it) => $gemm(it, [x, at(1), at(2)], $($e)?)?,
                Call::Gather(config) => $form!($($e,)? x.gather(at(1), config.clone()))?,
                Call::Slice(config) => $form!($($e,)? x.slice(config.clone()))?,
                Call::Concatenate(axis) => {
                    let parts = Vec::from_iter((0..operands.len()).map(at));
                    $form!($($e,)? parts.concatenate(*axis))?
                }
            })
        }
    };
}

stepper!(direct_step, Tensor, direct_gemm, direct, e);
stepper!(traced_step, TracedTensor, traced_gemm, traced);

fn direct_gemm(
    it: &Gemm<Tenferro>,
    [b, a, c]: [&Tensor; 3],
    e: &mut dyn Entered,
) -> Result<Tensor> {
    let [alpha, beta] = [it.alpha, it.beta].map(|factor| match c.dtype() {
        DType::F32 => ContractionScalar::F32(factor as f32),
        _ => ContractionScalar::F64(factor),
    });
    let mut result = direct!(e, c.broadcast_in_dim(&it.shape, &it.axes))?;
    let ([b, a], out) = (
        [b, a].map(TensorRead::from_tensor),
        TensorWrite::from_tensor(&mut result),
    );
    let scaled = DotGeneralAccumulation::scaled(alpha, beta)?;
    e.dot_general_read_into_accum(b, a, &it.dot, scaled, out)?;
    Ok(result)
}

fn traced_gemm(_: &Gemm<Tenferro>, _: [&TracedTensor; 3]) -> Result<TracedTensor> {
    bail!("a graph has no product that takes a destination")
}

fn onnx_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let Lowered {
        inputs,
        steps,
        first_output,
    } = lower(load, load.route() != "trace")?;
    let mut engine = Engine::open(load)?;
    let inputs = inputs
        .into_iter()
        .map(|array| tensors::tensor(&mut engine, array));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::direct(
            engine,
            load,
            harness,
            |e| {
                let mut results = Vec::with_capacity(steps.len());
                for step in &steps {
                    results.push(direct_step(step, &inputs, &results, e)?);
                }
                results.drain(..first_output);
                Ok(results)
            },
            |engine, results| tensors::outputs(engine, tensors::reads(results), LAYOUT),
        ),
        "trace" => {
            let inputs = inputs.into_iter().map(api::traced_constant);
            let (inputs, mut results) = (inputs.collect::<Result<Vec<_>>>()?, Vec::new());
            for step in &steps {
                results.push(traced_step(step, &inputs, &results)?);
            }
            let graph =
                GraphCompiler::new().compile_many(&Vec::from_iter(&results[first_output..]))?;
            traces::time(engine, load, harness, LAYOUT, &[], &graph, &[])
        }
        _ => load.unknown_route(),
    }
}
