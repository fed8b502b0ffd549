use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};
use tenferro_runtime::{CompareDir, TensorSessionOpsExt, TracedTensor};

use super::Operation;
use crate::{
    calls::{Calls, entry},
    eager,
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
    ("where", select),
];

fn select(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    load.operands::<3>()?;
    Calls::new(PLAIN)
        .direct(|engine, x| Ok([x[0].where_select(&x[1], &x[2], engine)?]))
        .eager(|s, x| Ok([s.where_select(&x[0], &x[1], &x[2])?]))
        .traced(|x| Ok([TracedTensor::where_select(&x[0], &x[1], &x[2])?]))
        .time(load, harness)
}

fn log1p_exp_mul(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    load.operands::<2>()?;
    // Each partial result is freed once the next exists, as in an expression of the other libraries.
    Calls::new(PLAIN)
        .direct(|engine, x| {
            let grown = x[0].log1p(engine)?.exp(engine)?;
            Ok([grown.mul(&x[1], engine)?])
        })
        .eager(|s, x| {
            let grown = s.log1p(&x[0]).and_then(|log| s.exp(&log))?;
            Ok([s.mul(&grown, &x[1])?])
        })
        .traced(|x| Ok([x[0].log1p()?.exp()?.mul(&x[1])?]))
        .time(load, harness)
}

/// So many steps, each on the result of the one before, which is then freed.
fn chain<T, E>(length: usize, first: &T, mut step: impl FnMut(&T) -> Result<T, E>) -> Result<[T; 1]>
where
    anyhow::Error: From<E>,
{
    let first = step(first)?;
    Ok([(1..length).try_fold(first, |last, _| step(&last))?])
}

fn add_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    load.operands::<2>()?;
    if let "eager" | "eager-no-ad" | "eager-ad" = load.route() {
        return eager::time(load, harness, PLAIN.into(), |runtime, engine, x| {
            chain(length, &x[0], |sum| {
                runtime.with_eager_session(engine, |s| s.add(sum, &x[1]))
            })
        });
    }
    Calls::new(PLAIN)
        .direct(|engine, x| chain(length, &x[0], |sum| sum.add(&x[1], engine)))
        .eager(|s, x| chain(length, &x[0], |sum| s.add(sum, &x[1])))
        .traced(|x| chain(length, &x[0], |sum| sum.add(&x[1])))
        .time(load, harness)
}

/// Its cases are a network's features, whose axes tenferro has reversed.
fn tanh_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    load.operands::<1>()?;
    Calls::new(Layout::Reversed)
        .direct(|engine, x| chain(length, &x[0], |last| last.tanh(engine)))
        .eager(|s, x| chain(length, &x[0], |last| s.tanh(last)))
        .traced(|x| chain(length, &x[0], |last| last.tanh()))
        .time(load, harness)
}
