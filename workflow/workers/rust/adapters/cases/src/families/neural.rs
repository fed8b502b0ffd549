//! Axes are reversed, so a layer works along tenferro's axis 0.

use std::f64::consts::FRAC_2_PI;

use anyhow::{Context, Result, bail};
use bench_worker::{
    Allocated, Array, Counting, DotAxes, Harness, Layout, Load, Outputs, Timed, Values, params,
};

use super::Operation;
use crate::{
    api::{EagerSession, Engine, eager, traits::*},
    calls::{entry, exactly, method},
    eager::{self, Dense},
    tenferro::{ad::EagerTensor, tensor::DotGeneralConfig},
    tensors::dot_config,
};

const LAYOUT: Layout = Layout::Reversed;

/// The table entry of a layer with no parameters: its single call, then its composed form.
macro_rules! layer {
    ($operation:literal, $composed:ident, $($method:tt)+) => {
        ($operation, |load, harness| {
            load.no_params()?;
            match load.route() {
                "eager-composed" => compose(load, harness, 0.0, $composed),
                _ => method!(LAYOUT, $($method)+).time(load, harness),
            }
        })
    };
}

pub const OPERATIONS: &[Operation] = &[
    ("decode_block", decode_block),
    entry!("erf", LAYOUT, |x| x.erf()),
    entry!("gelu", LAYOUT, |x| x.gelu()),
    layer!("gelu_tanh", gelu_tanh, |x| x.gelu_tanh()),
    ("layer_norm", |load, harness| {
        let params::Norm { eps } = load.params()?;
        match load.route() {
            "eager-composed" => compose(load, harness, eps, layer_norm),
            _ => method!(LAYOUT, |x, w, b| x.layer_norm(0, Some(w), Some(b), eps))
                .time(load, harness),
        }
    }),
    ("linear", linear),
    layer!("log_softmax", log_softmax, |x| x.log_softmax(0)),
    layer!("masked_softmax", masked_softmax, |x, mask| x
        .masked_softmax(mask, 0)),
    layer!("mean", mean, |x| x.reduce_mean(Some(&[0]))),
    ("rms_norm", |load, harness| {
        let params::Norm { eps } = load.params()?;
        match load.route() {
            "eager-composed" => compose(load, harness, eps, rms_norm),
            _ => method!(LAYOUT, |x, w| x.rms_norm(0, Some(w), None, eps)).time(load, harness),
        }
    }),
    layer!("sigmoid", sigmoid, |x| x.sigmoid()),
    layer!("silu", silu, |x| x.silu()),
    layer!("softmax", softmax, |x| x.softmax(0)),
    layer!("softplus", softplus, |x| x.softplus()),
];

/// y = Wᵀx, with the weight on the left.
fn projection() -> Result<DotGeneralConfig> {
    Ok(dot_config!(DotAxes::of_subscripts("io,il->ol")?))
}

fn linear(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let config = projection()?;
    method!(LAYOUT, |x, weight| weight.dot_general(x, config.clone())).time(load, harness)
}

fn decode_block(load: &Load, harness: &mut Harness) -> Result<()> {
    let heads = load.params::<params::DecodeBlock>()?.heads.get();
    if load.route() != "eager-counted" {
        return load.unknown_route();
    }
    let (mut engine, config) = (Engine::open(load)?, projection()?);
    let (runtime, scope) = (engine.eager_runtime(None)?, engine.scope());
    let leaves = eager::leaves(&mut engine, &runtime, LAYOUT.inputs(load)?, 0)?;
    let [x, weight] = exactly(&leaves)?;
    let &[features, length] = x.shape() else {
        bail!("expected a matrix of features");
    };
    let shape = [features / heads, heads, length];
    let block = |s: &mut EagerSession| {
        let projected = Step::of("project", s, weight, |s, w| {
            eager!(s, w.dot_general(x, config.clone()))
        })?;
        let summed = Step::of("add", s, projected.result(), |s, y| eager!(s, y.add(x)))?;
        let gated = Step::of("gate", s, summed.result(), |s, y| eager!(s, y.mul(x)))?;
        let split = Step::of("split", s, gated.result(), |s, y| {
            eager!(s, y.reshape(shape))
        })?;
        let moved = Step::of("transpose", s, split.result(), |s, y| {
            eager!(s, y.transpose(&[0, 2, 1]))
        })?;
        anyhow::Ok([projected, summed, gated, split, moved])
    };
    let case = Timed::new(
        engine,
        // The first block leaves its plans and buffers to the second.
        |engine| engine.eager(&runtime, |s| block(s).map(drop).and_then(|()| block(s))),
        |engine, steps| {
            steps
                .iter()
                .map(|step| step.output(engine, &leaves))
                .collect::<Result<Outputs>>()
        },
    );
    scope.run(load, harness, case.wait(Engine::wait))
}

/// One call's dense result, and what it took to make it.
struct Step(Dense<1>, Allocated);

impl Step {
    fn of(
        name: &'static str,
        s: &mut EagerSession,
        input: &EagerTensor,
        call: impl FnOnce(&mut EagerSession, &EagerTensor) -> crate::tenferro::ad::Result<EagerTensor>,
    ) -> Result<Self> {
        let dense = || {
            let result = call(s, input)?;
            Dense::in_session(s, [result])
        };
        let (dense, allocated) = Counting::step(name, dense)?;
        Ok(Self(dense, allocated))
    }

    fn result(&self) -> &EagerTensor {
        &self.0.results[0]
    }

    fn output(&self, engine: &mut Engine, inputs: &[EagerTensor]) -> Result<Array> {
        let mut outputs = self.0.outputs(engine, LAYOUT, inputs)?;
        let mut output = outputs.values.pop().context("no output")?;
        output.facts.allocated = Some(self.1.clone());
        Ok(output)
    }
}

/// The scalars of the composed forms, in the type of the first input. tenferro broadcasts them.
struct Constants<'a> {
    zero: &'a EagerTensor,
    half: &'a EagerTensor,
    one: &'a EagerTensor,
    minus_infinity: &'a EagerTensor,
    /// The length of axis 0.
    extent: &'a EagerTensor,
    eps: &'a EagerTensor,
    gelu_cubic: &'a EagerTensor,
    gelu_scale: &'a EagerTensor,
}

type Composed = fn(&mut EagerSession, &[EagerTensor], &Constants) -> Result<EagerTensor>;

fn compose(load: &Load, harness: &mut Harness, eps: f64, call: Composed) -> Result<()> {
    let mut inputs = LAYOUT.inputs(load)?;
    let (given, first) = (inputs.len(), inputs.first().context("no inputs")?);
    let extent = *first.shape.first().context("a scalar has no last axis")? as f64;
    let scalars = [
        0.0,
        0.5,
        1.0,
        f64::NEG_INFINITY,
        extent,
        eps,
        0.044715,
        FRAC_2_PI.sqrt(),
    ];
    inputs.extend(scalars.map(|scalar| match first.values {
        Values::F32(_) => Array::new(&[], &[scalar as f32]),
        _ => Array::new(&[], &[scalar]),
    }));
    eager::shared(load, harness, LAYOUT, inputs, &|session, leaves| {
        let (inputs, scalars) = leaves.split_at(given);
        let [
            zero,
            half,
            one,
            minus_infinity,
            extent,
            eps,
            gelu_cubic,
            gelu_scale,
        ] = exactly(scalars)?;
        let constants = Constants {
            zero,
            half,
            one,
            minus_infinity,
            extent,
            eps,
            gelu_cubic,
            gelu_scale,
        };
        Ok([call(session, inputs, &constants)?])
    })
}

/// Gives the result of a reduction over axis 0 the shape of `like` again.
fn spread(s: &mut EagerSession, reduced: &EagerTensor, like: &EagerTensor) -> Result<EagerTensor> {
    let axes = (1..like.shape().len()).collect::<Vec<_>>();
    Ok(eager!(s, reduced.broadcast_in_dim(like.shape(), &axes))?)
}

/// `top` over 1 + exp(-x).
fn logistic(
    s: &mut EagerSession,
    top: &EagerTensor,
    x: &EagerTensor,
    c: &Constants,
) -> Result<EagerTensor> {
    let decayed = eager!(s, x.neg()).and_then(|negated| eager!(s, negated.exp()))?;
    let divisor = eager!(s, decayed.add(c.one))?;
    Ok(eager!(s, top.div(&divisor))?)
}

fn sigmoid(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    logistic(s, c.one, x, c)
}

fn silu(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    logistic(s, x, x, c)
}

/// max(x, 0) + log(1 + exp(-|x|)), which cannot overflow.
fn softplus(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    let negated = eager!(s, x.abs()).and_then(|size| eager!(s, size.neg()))?;
    let tail = eager!(s, negated.exp()).and_then(|decayed| eager!(s, decayed.log1p()))?;
    let ramp = eager!(s, x.maximum(c.zero))?;
    Ok(eager!(s, ramp.add(&tail))?)
}

fn gelu_tanh(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    let mut y = eager!(s, x.mul(x))?;
    y = eager!(s, y.mul(x))?;
    y = eager!(s, y.mul(c.gelu_cubic))?;
    y = eager!(s, y.add(x))?;
    y = eager!(s, y.mul(c.gelu_scale))?;
    y = eager!(s, y.tanh())?;
    y = eager!(s, y.add(c.one))?;
    y = eager!(s, y.mul(x))?;
    Ok(eager!(s, y.mul(c.half))?)
}

fn mean(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    average(s, x, c)
}

fn average(s: &mut EagerSession, x: &EagerTensor, c: &Constants) -> Result<EagerTensor> {
    let sum = eager!(s, x.reduce_sum(Some(&[0])))?;
    Ok(eager!(s, sum.div(c.extent))?)
}

fn below_maximum(s: &mut EagerSession, x: &EagerTensor) -> Result<EagerTensor> {
    let maximum = eager!(s, x.reduce_max(Some(&[0])))?;
    let maximum = spread(s, &maximum, x)?;
    Ok(eager!(s, x.sub(&maximum))?)
}

fn softmax(s: &mut EagerSession, x: &[EagerTensor], _: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    let mut weights = below_maximum(s, x)?;
    weights = eager!(s, weights.exp())?;
    let sum = eager!(s, weights.reduce_sum(Some(&[0])))?;
    let sum = spread(s, &sum, x)?;
    Ok(eager!(s, weights.div(&sum))?)
}

fn log_softmax(s: &mut EagerSession, x: &[EagerTensor], _: &Constants) -> Result<EagerTensor> {
    let [x] = exactly(x)?;
    let shifted = below_maximum(s, x)?;
    let sum =
        eager!(s, shifted.exp()).and_then(|weights| eager!(s, weights.reduce_sum(Some(&[0]))))?;
    let log = eager!(s, sum.log())?;
    let log = spread(s, &log, x)?;
    Ok(eager!(s, shifted.sub(&log))?)
}

fn masked_softmax(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x, mask] = exactly(x)?;
    let masked = eager!(s, mask.where_select(x, c.minus_infinity))?;
    softmax(s, &[masked], c)
}

fn rms_norm(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x, weight] = exactly(x)?;
    scaled(s, x, weight, c)
}

/// x over its root mean square, times the weight.
fn scaled(
    s: &mut EagerSession,
    x: &EagerTensor,
    weight: &EagerTensor,
    c: &Constants,
) -> Result<EagerTensor> {
    let mut scale = eager!(s, x.mul(x))?;
    scale = average(s, &scale, c)?;
    scale = eager!(s, scale.add(c.eps))?;
    scale = eager!(s, scale.rsqrt())?;
    scale = spread(s, &scale, x)?;
    let normal = eager!(s, x.mul(&scale))?;
    let weight = eager!(s, weight.broadcast_in_dim(x.shape(), &[0]))?;
    Ok(eager!(s, normal.mul(&weight))?)
}

fn layer_norm(s: &mut EagerSession, x: &[EagerTensor], c: &Constants) -> Result<EagerTensor> {
    let [x, weight, bias] = exactly(x)?;
    let mut centre = average(s, x, c)?;
    centre = spread(s, &centre, x)?;
    let mut y = eager!(s, x.sub(&centre))?;
    y = scaled(s, &y, weight, c)?;
    let bias = eager!(s, bias.broadcast_in_dim(x.shape(), &[0]))?;
    Ok(eager!(s, y.add(&bias))?)
}
