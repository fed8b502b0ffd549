//! Axes are reversed, so the features are the first axis, as a row-major library stores them.

use std::f64::consts::FRAC_2_PI;

use anyhow::{Context, Result, bail};
use bench_worker::{
    Allocated, Counting, DotAxes, Harness, Layout, Load, Timed, params, unsupported,
};
use tenferro_ad::{EagerRuntime, EagerTensor};
use tenferro_tensor::{DType, DotGeneralConfig, Tensor};

use super::Operation;
use crate::{
    eager::{self, Dense},
    forms::{Forms, eager_and_traced},
    scopes,
    tensors::{self, dot_config},
};

pub const OPERATIONS: &[Operation] = &[
    ("decode_block", decode_block),
    ("erf", lacking),
    ("gelu", lacking),
    ("gelu_tanh", gelu_tanh),
    ("layer_norm", layer_norm),
    ("linear", linear),
    ("log_softmax", log_softmax),
    ("masked_softmax", masked_softmax),
    ("mean", mean),
    ("rms_norm", rms_norm),
    ("sigmoid", sigmoid),
    ("silu", silu),
    ("softmax", softmax),
    ("softplus", softplus),
];

const LAYOUT: Layout = Layout::Reversed;

/// Wᵀx, of W and x.
fn projection() -> DotGeneralConfig {
    dot_config!(DotAxes {
        contracted: [vec![0], vec![0]],
        batch: [vec![], vec![]],
    })
}

fn linear(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let config = projection();
    if load.route() == "eager" {
        return linear_unscoped(load, harness, &config);
    }
    let forms = Forms::new(2, LAYOUT).direct(|s, x| s.dot_general(&x[1], &x[0], &config));
    eager_and_traced!(forms, |x| x[1].dot_general(&x[0], config.clone())).serve(load, harness)
}

/// This arm shows what entering costs, beside `eager-shared`. In a scope the two would be one.
fn linear_unscoped(load: &Load, harness: &mut Harness, config: &DotGeneralConfig) -> Result<()> {
    load.operands::<2>()?;
    let backend = scopes::backend(load)?;
    let runtime = EagerRuntime::with_cpu_backend(backend.clone())?;
    let case = Timed::new(
        eager::constants(&runtime, load, LAYOUT)?,
        |x| Dense::of([x[1].dot_general(&x[0], config.clone())?]),
        |x, dense| dense.outputs(LAYOUT, x),
    );
    harness.run(backend.num_threads(), case)
}

fn decode_block(load: &Load, harness: &mut Harness) -> Result<()> {
    let heads = load.params::<params::DecodeBlock>()?.heads.get();
    if load.route() != "eager-counted" {
        return load.unknown_route();
    }
    load.operands::<2>()?;
    let (backend, config) = (scopes::backend(load)?, projection());
    let runtime = EagerRuntime::with_cpu_backend(backend.clone())?;
    let inputs = eager::constants(&runtime, load, LAYOUT)?;
    let &[features, length] = inputs[0].shape() else {
        bail!("expected a matrix of values");
    };
    let shape = [features / heads, heads, length];
    let block = |x: &[EagerTensor]| {
        let mut steps = Steps::default();
        let projected = steps.count("project", || x[1].dot_general(&x[0], config.clone()))?;
        let summed = steps.count("add", || projected.add(&x[0]))?;
        let gated = steps.count("gate", || summed.mul(&x[0]))?;
        let split = steps.count("reshape", || gated.reshape(shape))?;
        steps.count("transpose", || split.transpose(&[0, 2, 1]))?;
        anyhow::Ok(steps)
    };
    let case = Timed::new(
        inputs,
        // The first block leaves its plans and buffers to the second.
        |x| block(x).map(drop).and_then(|()| block(x)),
        |x, Steps(steps)| {
            let output = |(dense, allocated): &(Dense<1>, Allocated)| {
                let mut output = dense.outputs(LAYOUT, x)?.values.remove(0);
                output.facts.allocated = Some(allocated.clone());
                Ok(output)
            };
            steps.iter().map(output).collect()
        },
    );
    scopes::in_execution_scope(harness, &backend, case)
}

/// Each step's dense result, with what making it allocated.
#[derive(Default)]
struct Steps(Vec<(Dense<1>, Allocated)>);

impl Steps {
    fn count(&mut self, step: &'static str, call: impl FnOnce() -> Eager) -> Result<EagerTensor> {
        let (dense, allocated) = Counting::step(step, || Dense::of([call()?]))?;
        let [result] = dense.results().clone();
        self.0.push((dense, allocated));
        Ok(result)
    }
}

type Eager = tenferro_ad::Result<EagerTensor>;

/// Every layer but the projection, in one call, came after 0.7.
fn lacking(load: &Load, _: &mut Harness) -> Result<()> {
    unsupported(format!("this tenferro has no {} in one call", load.op))
}

/// Times a composition of the case's `I` inputs and of `C` scalars, which are made before the clock.
fn composed<const I: usize, const C: usize>(
    load: &Load,
    harness: &mut Harness,
    scalars: [f64; C],
    call: fn(&[EagerTensor; I], &[EagerTensor; C]) -> Eager,
) -> Result<()> {
    if load.route() != "eager-composed" {
        return lacking(load, harness);
    }
    let mut leaves = Vec::from(tensors::operands::<I>(load, LAYOUT)?);
    for value in scalars {
        leaves.push(match leaves[0].dtype() {
            DType::F32 => Tensor::from_vec_col_major(vec![], vec![value as f32])?,
            DType::F64 => Tensor::from_vec_col_major(vec![], vec![value])?,
            other => bail!("expected real values, not {other:?}"),
        });
    }
    eager::of_constants(load, harness, LAYOUT.into(), leaves, &|leaves| {
        let (inputs, scalars) = leaves.split_at(I);
        Ok([call(inputs.try_into()?, scalars.try_into()?)?])
    })
}

fn features(load: &Load) -> Result<f64> {
    let shape = load.inputs().first().context("no inputs")?.shape()?;
    Ok(*shape.last().context("a scalar has no last axis")? as f64)
}

fn sigmoid(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [1.0], |[x], [one]| logistic(x, one))
}

fn silu(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [1.0], |[x], [one]| x.mul(&logistic(x, one)?))
}

fn logistic(x: &EagerTensor, one: &EagerTensor) -> Eager {
    let decayed = x.neg()?.exp()?;
    one.div(&decayed.add(one)?)
}

/// max(x, 0) + log(1 + exp(-|x|)), which cannot overflow.
fn softplus(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [0.0], |[x], [zero]| {
        let negated = x.abs()?.neg()?;
        let tail = negated.exp()?.log1p()?;
        x.maximum(zero)?.add(&tail)
    })
}

fn gelu_tanh(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let scalars = [0.044715, FRAC_2_PI.sqrt(), 1.0, 0.5];
    composed(load, harness, scalars, |[x], [cubic, scale, one, half]| {
        let mut y = x.mul(x)?;
        y = y.mul(x)?;
        y = y.mul(cubic)?;
        y = y.add(x)?;
        y = y.mul(scale)?;
        y = y.tanh()?;
        y = y.add(one)?;
        y = y.mul(x)?;
        y.mul(half)
    })
}

fn softmax(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [], |[x], []| normalised_exp(x))
}

fn log_softmax(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [], |[x], []| {
        let shifted = below_maximum(x)?;
        let sum = total(&shifted.exp()?)?;
        shifted.sub(&spread(&sum.log()?, x)?)
    })
}

fn masked_softmax(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    composed(load, harness, [f64::NEG_INFINITY], |[x, mask], [least]| {
        normalised_exp(&EagerTensor::where_select(mask, x, least)?)
    })
}

fn normalised_exp(x: &EagerTensor) -> Eager {
    let weights = below_maximum(x)?.exp()?;
    weights.div(&spread(&total(&weights)?, x)?)
}

fn below_maximum(x: &EagerTensor) -> Eager {
    x.sub(&spread(&x.reduce_max(Some(&[0]))?, x)?)
}

fn mean(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let scalars = [features(load)?];
    composed(load, harness, scalars, |[x], [count]| total(x)?.div(count))
}

fn rms_norm(load: &Load, harness: &mut Harness) -> Result<()> {
    let scalars = [features(load)?, load.params::<params::Norm>()?.eps];
    composed(load, harness, scalars, |[x, weight], scalars| {
        scaled(x, weight, scalars)
    })
}

fn layer_norm(load: &Load, harness: &mut Harness) -> Result<()> {
    let scalars = [features(load)?, load.params::<params::Norm>()?.eps];
    composed(load, harness, scalars, |[x, weight, bias], scalars| {
        let [count, _] = scalars;
        let centre = spread(&total(x)?.div(count)?, x)?;
        let y = scaled(&x.sub(&centre)?, weight, scalars)?;
        y.add(&bias.broadcast_in_dim(x.shape(), &[0])?)
    })
}

/// x over its root mean square, times the weight.
fn scaled(x: &EagerTensor, weight: &EagerTensor, [count, eps]: &[EagerTensor; 2]) -> Eager {
    let scale = total(&x.mul(x)?)?.div(count)?.add(eps)?.rsqrt()?;
    let normal = x.mul(&spread(&scale, x)?)?;
    normal.mul(&weight.broadcast_in_dim(x.shape(), &[0])?)
}

fn total(x: &EagerTensor) -> Eager {
    x.reduce_sum(Some(&[0]))
}

/// Gives what a reduction of the features left the shape of `like` again.
fn spread(reduced: &EagerTensor, like: &EagerTensor) -> Eager {
    let axes = (1..like.shape().len()).collect::<Vec<_>>();
    reduced.broadcast_in_dim(like.shape(), &axes)
}
