use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};

use super::Operation;
use crate::{
    api::{self, Engine, direct, eager, traced, traits::*},
    calls::{Calls, entry, exactly},
    eager, routes,
    tenferro::runtime::CompareDir,
    tensors,
};

const PLAIN: Layout = Layout::PLAIN;

pub const OPERATIONS: &[Operation] = &[
    entry!("abs", PLAIN, |x| x.abs()),
    entry!("add", PLAIN, |x, y| x.add(y)),
    ("add_chain", add_chain),
    entry!("clip", PLAIN, |x, low, high| x.clamp(low, high)),
    entry!("conj", PLAIN, |x| x.conj()),
    entry!("cos", PLAIN, |x| x.cos()),
    entry!("divide", PLAIN, |x, y| x.div(y)),
    entry!("exp", PLAIN, |x| x.exp()),
    entry!("expm1", PLAIN, |x| x.expm1()),
    entry!("fmod", PLAIN, |x, y| x.rem(y)),
    entry!("less", PLAIN, |x, y| x.compare(y, CompareDir::Lt)),
    entry!("log", PLAIN, |x| x.log()),
    entry!("log1p", PLAIN, |x| x.log1p()),
    ("log1p_exp_mul", log1p_exp_mul),
    entry!("maximum", PLAIN, |x, y| x.maximum(y)),
    entry!("minimum", PLAIN, |x, y| x.minimum(y)),
    entry!("multiply", PLAIN, |x, y| x.mul(y)),
    entry!("negative", PLAIN, |x| x.neg()),
    entry!("power", PLAIN, |x, y| x.pow(y)),
    entry!("rsqrt", PLAIN, |x| x.rsqrt()),
    entry!("sign", PLAIN, |x| x.sign()),
    entry!("sin", PLAIN, |x| x.sin()),
    entry!("sqrt", PLAIN, |x| x.sqrt()),
    entry!("subtract", PLAIN, |x, y| x.sub(y)),
    entry!("tanh", PLAIN, |x| x.tanh()),
    ("tanh_chain", tanh_chain),
    entry!("where", PLAIN, |mask, x, y| mask.where_select(x, y)),
];

/// Each partial result is freed once the next exists, as in an expression of the other libraries.
fn log1p_exp_mul(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    Calls::new(PLAIN)
        .direct(|e, inputs| {
            let [x, y] = exactly(inputs)?;
            let mut grown = direct!(e, x.log1p())?;
            grown = direct!(e, grown.exp())?;
            Ok(direct!(e, grown.mul(y))?)
        })
        .eager(|s, inputs| {
            let [x, y] = exactly(inputs)?;
            let mut grown = eager!(s, x.log1p())?;
            grown = eager!(s, grown.exp())?;
            Ok(eager!(s, grown.mul(y))?)
        })
        .traced(|inputs| {
            let [x, y] = exactly(inputs)?;
            let mut grown = traced!(x.log1p())?;
            grown = traced!(grown.exp())?;
            Ok(traced!(grown.mul(y))?)
        })
        .time(load, harness)
}

/// `length` steps, each on the result of the one before, which is then freed.
fn chain<T, E>(length: usize, first: &T, mut step: impl FnMut(&T) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    let first = step(first)?;
    Ok((1..length).try_fold(first, |last, _| step(&last))?)
}

/// A route that enters the engine per call enters it per step of the chain.
fn add_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    load.operands::<2>()?;
    match load.route() {
        "concrete-fresh" if api::ENTERING_COSTS => {
            let mut engine = Engine::open(load)?;
            let [x, y] = tensors::operands(&mut engine, load)?;
            let call = |engine: &mut Engine| {
                chain(length, &x, |sum| {
                    engine.enter(|e| Ok(direct!(e, sum.add(&y))?))
                })
            };
            routes::unentered(engine, harness, call, routes::read)
        }
        "eager" | "eager-no-ad" | "eager-ad" => {
            eager::time(load, harness, PLAIN.into(), |runtime, engine, x| {
                let step = |sum: &_| engine.eager(runtime, |s| Ok(eager!(s, sum.add(&x[1]))?));
                Ok([chain(length, &x[0], step)?])
            })
        }
        _ => Calls::new(PLAIN)
            .direct(|e, x| chain(length, &x[0], |sum| direct!(e, sum.add(&x[1]))))
            .eager(|s, x| chain(length, &x[0], |sum| eager!(s, sum.add(&x[1]))))
            .traced(|x| chain(length, &x[0], |sum| traced!(sum.add(&x[1]))))
            .time(load, harness),
    }
}

/// Its cases are a network's features, whose axes tenferro has reversed.
fn tanh_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    load.operands::<1>()?;
    Calls::new(Layout::Reversed)
        .direct(|e, x| chain(length, &x[0], |last| direct!(e, last.tanh())))
        .eager(|s, x| chain(length, &x[0], |last| eager!(s, last.tanh())))
        .traced(|x| chain(length, &x[0], |last| traced!(last.tanh())))
        .time(load, harness)
}
