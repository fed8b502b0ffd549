use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::BackendSessionHost;

use super::Operation;
use crate::{eager, routes, tensors, traces};

pub const OPERATIONS: &[Operation] = &[("add", add), ("add_chain", add_chain)];

fn add(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [lhs, rhs] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            routes::allocating(load, harness, |session| Ok(lhs.add(&rhs, session)?))
        }
        "eager" | "eager-no-ad" | "eager-ad" => {
            eager::forward(load, harness, Layout::PLAIN, |x| Ok([x[0].add(&x[1])?]))
        }
        "trace" => traces::of_tensors(load, harness, Layout::PLAIN, &[], |x| {
            Ok(vec![x[0].add(&x[1])?])
        }),
        _ => load.unknown_route(),
    }
}

fn add_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<params::Chain>()?.length.get();
    let [lhs, rhs] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" => routes::unentered(
            load,
            harness,
            |backend| {
                chain(length, &lhs, |sum| {
                    backend.with_backend_session(|session| sum.add(&rhs, session))
                })
            },
            |_, sum| routes::read(sum),
        ),
        "concrete-shared" => routes::allocating(load, harness, |session| {
            chain(length, &lhs, |sum| sum.add(&rhs, session))
        }),
        "eager" | "eager-no-ad" | "eager-ad" => eager::forward(load, harness, Layout::PLAIN, |x| {
            Ok([chain(length, &x[0], |sum| sum.add(&x[1]))?])
        }),
        _ => load.unknown_route(),
    }
}

fn chain<T, E>(length: usize, start: &T, mut add: impl FnMut(&T) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    let first = add(start)?;
    Ok((1..length).try_fold(first, |sum, _| add(&sum))?)
}
