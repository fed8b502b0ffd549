use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};
use tenferro_ad::EagerTensor;
use tenferro_runtime::{TensorSessionOpsExt, TracedTensor};
use tenferro_tensor::{BackendSessionHost, CompareDir};

use super::Operation;
use crate::{
    forms::{Forms, eager_and_traced, method},
    routes, tensors,
};

/// An operation of so many inputs and no parameters, which is a method of the first input.
macro_rules! plain {
    ($inputs:literal, $($call:tt)*) => {
        |load, harness| method!(forms(load, $inputs)?, $($call)*).serve(load, harness)
    };
}

pub const OPERATIONS: &[Operation] = &[
    ("abs", plain!(1, |x| abs())),
    ("add", plain!(2, |x| add(&x[1]))),
    ("add_chain", add_chain),
    ("clip", plain!(3, |x| clamp(&x[1], &x[2]))),
    ("conj", plain!(1, |x| conj())),
    ("cos", plain!(1, |x| cos())),
    ("divide", plain!(2, |x| div(&x[1]))),
    ("exp", plain!(1, |x| exp())),
    ("expm1", plain!(1, |x| expm1())),
    ("fmod", plain!(2, |x| rem(&x[1]))),
    ("less", plain!(2, |x| compare(&x[1], CompareDir::Lt))),
    ("log", plain!(1, |x| log())),
    ("log1p", plain!(1, |x| log1p())),
    ("log1p_exp_mul", log1p_exp_mul),
    ("maximum", plain!(2, |x| maximum(&x[1]))),
    ("minimum", plain!(2, |x| minimum(&x[1]))),
    ("multiply", plain!(2, |x| mul(&x[1]))),
    ("negative", plain!(1, |x| neg())),
    ("power", plain!(2, |x| pow(&x[1]))),
    ("rsqrt", plain!(1, |x| rsqrt())),
    ("sign", plain!(1, |x| sign())),
    ("sin", plain!(1, |x| sin())),
    ("sqrt", plain!(1, |x| sqrt())),
    ("subtract", plain!(2, |x| sub(&x[1]))),
    ("tanh", plain!(1, |x| tanh())),
    ("tanh_chain", tanh_chain),
    ("where", select),
];

fn forms<'a>(load: &Load, inputs: usize) -> Result<Forms<'a, 1>> {
    load.no_params()?;
    Ok(Forms::new(inputs, Layout::PLAIN))
}

fn select(load: &Load, harness: &mut Harness) -> Result<()> {
    forms(load, 3)?
        .direct(|session, x| x[0].where_select(&x[1], &x[2], session))
        .eager(|x| EagerTensor::where_select(&x[0], &x[1], &x[2]))
        .traced(|x| TracedTensor::where_select(&x[0], &x[1], &x[2]))
        .serve(load, harness)
}

fn log1p_exp_mul(load: &Load, harness: &mut Harness) -> Result<()> {
    let forms = forms(load, 2)?.direct(|s, x| x[0].log1p(s)?.exp(s)?.mul(&x[1], s));
    eager_and_traced!(forms, |x| x[0].log1p()?.exp()?.mul(&x[1])).serve(load, harness)
}

fn add_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    if load.route() == "concrete-fresh" {
        let [lhs, rhs] = tensors::operands(load, Layout::PLAIN)?;
        return routes::unentered(
            load,
            harness,
            |backend| {
                chain(length, &lhs, |sum| {
                    backend.with_backend_session(|session| sum.add(&rhs, session))
                })
            },
            |_, sum| routes::read(sum),
        );
    }
    let forms = Forms::new(2, Layout::PLAIN)
        .direct(|session, x| chain(length, &x[0], |sum| sum.add(&x[1], session)));
    eager_and_traced!(forms, |x| chain(length, &x[0], |sum| sum.add(&x[1]))).serve(load, harness)
}

/// Its cases are a network's features, whose axes tenferro has reversed.
fn tanh_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    let forms = Forms::new(1, Layout::Reversed)
        .direct(|session, x| chain(length, &x[0], |last| last.tanh(session)));
    eager_and_traced!(forms, |x| chain(length, &x[0], |last| last.tanh())).serve(load, harness)
}

fn chain<T, E>(length: usize, start: &T, mut step: impl FnMut(&T) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    let first = step(start)?;
    Ok((1..length).try_fold(first, |last, _| step(&last))?)
}
