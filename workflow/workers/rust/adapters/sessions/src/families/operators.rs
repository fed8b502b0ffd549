//! ONNX's operators, each lowered to tenferro's calls before the clock.

use anyhow::{Result, bail};
use bench_worker::{
    Array, DotAxes, Harness, Load,
    onnx::{Call, Gather, LAYOUT, Library, Lowered, Slice, Step, Value, lower},
    unsupported,
};
use tenferro_runtime::{GraphCompiler, TensorSessionOpsExt, TracedTensor};
use tenferro_tensor::{
    BackendSession, DotGeneralConfig, GatherConfig, SliceConfig, Tensor, TensorRead,
};

use super::Operation;
use crate::{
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

fn onnx_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let Lowered {
        inputs,
        steps,
        first_output,
    } = within_reach(lower(load)?)?;
    let inputs = inputs.into_iter().map(tensors::tensor);
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::direct(
            load,
            harness,
            |session| {
                let mut results = take(&steps, &inputs, |call, x| directly(call, x, session))?;
                results.drain(..first_output);
                Ok(results)
            },
            |results| tensors::outputs(results.iter().map(TensorRead::from_tensor), LAYOUT),
        ),
        "trace" => {
            let inputs = inputs.into_iter();
            let inputs = inputs.map(TracedTensor::from_tensor_concrete_shape);
            let results = take(&steps, &inputs.collect::<Result<Vec<_>, _>>()?, traced)?;
            let graph =
                GraphCompiler::new().compile_many(&Vec::from_iter(&results[first_output..]))?;
            traces::time(load, harness, LAYOUT, &[], &graph, &[])
        }
        _ => load.unknown_route(),
    }
}

/// A tensor has no method that scales it, so that is a product with a constant.
fn within_reach(mut chain: Lowered<Tenferro>) -> Result<Lowered<Tenferro>> {
    let lacking = |layer| unsupported(format!("this tenferro has no {layer} in one call"));
    for Step(call, operands) in &mut chain.steps {
        match *call {
            Call::Sigmoid => return lacking("sigmoid"),
            Call::Softmax(_) => return lacking("softmax"),
            Call::Mean(_) => return lacking("mean"),
            Call::Scale(factor) => {
                operands.push(Value::Input(chain.inputs.len()));
                chain.inputs.push(Array::new(&[], &[factor as f32]));
                *call = Call::Mul;
            }
            _ => {}
        }
    }
    Ok(chain)
}

/// A step's operands, which are looked up with no allocation inside the clock.
struct Operands<'a, T> {
    places: &'a [Value],
    inputs: &'a [T],
    results: &'a [T],
}

impl<T> Operands<'_, T> {
    fn at(&self, place: usize) -> &T {
        match self.places[place] {
            Value::Input(at) => &self.inputs[at],
            Value::Result(at) => &self.results[at],
        }
    }

    fn all(&self) -> Vec<&T> {
        (0..self.places.len()).map(|place| self.at(place)).collect()
    }
}

fn take<T>(
    steps: &[Step<Tenferro>],
    inputs: &[T],
    mut make: impl FnMut(&Call<Tenferro>, Operands<T>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(steps.len());
    for Step(call, places) in steps {
        results.push(make(
            call,
            Operands {
                places,
                inputs,
                results: &results,
            },
        )?);
    }
    Ok(results)
}

fn directly(
    call: &Call<Tenferro>,
    x: Operands<Tensor>,
    s: &mut dyn BackendSession,
) -> Result<Tensor> {
    Ok(match call {
        Call::Add => x.at(0).add(x.at(1), s)?,
        Call::Sub => x.at(0).sub(x.at(1), s)?,
        Call::Mul => x.at(0).mul(x.at(1), s)?,
        Call::Div => x.at(0).div(x.at(1), s)?,
        Call::Rem => x.at(0).rem(x.at(1), s)?,
        Call::Maximum => x.at(0).maximum(x.at(1), s)?,
        Call::Reshape(shape) => x.at(0).reshape(shape, s)?,
        Call::Broadcast(shape, axes) => s.broadcast_in_dim(x.at(0), shape, axes)?,
        Call::Dot(config) => s.dot_general(x.at(0), x.at(1), config)?,
        Call::Gather(config) => s.gather(x.at(0), x.at(1), config)?,
        Call::Slice(config) => s.slice(x.at(0), config)?,
        Call::Concatenate(axis) => s.concatenate(&x.all(), *axis)?,
        _ => bail!("a step is out of reach"),
    })
}

fn traced(call: &Call<Tenferro>, x: Operands<TracedTensor>) -> Result<TracedTensor> {
    Ok(match call {
        Call::Add => x.at(0).add(x.at(1))?,
        Call::Sub => x.at(0).sub(x.at(1))?,
        Call::Mul => x.at(0).mul(x.at(1))?,
        Call::Div => x.at(0).div(x.at(1))?,
        Call::Rem => x.at(0).rem(x.at(1))?,
        Call::Maximum => x.at(0).maximum(x.at(1))?,
        Call::Reshape(shape) => x.at(0).reshape(shape.as_slice())?,
        Call::Broadcast(shape, axes) => x.at(0).broadcast_in_dim(shape, axes)?,
        Call::Dot(config) => x.at(0).dot_general(x.at(1), config.clone())?,
        Call::Gather(config) => x.at(0).gather(x.at(1), config.clone())?,
        Call::Slice(config) => x.at(0).slice(config.clone())?,
        Call::Concatenate(axis) => TracedTensor::concatenate(&x.all(), *axis)?,
        _ => bail!("a step is out of reach"),
    })
}
