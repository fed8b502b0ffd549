use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};
use tenferro_runtime::TensorSessionOpsExt;

use super::Operation;
use crate::{eager, routes, tensors, traces};

pub const OPERATIONS: &[Operation] = &[("add", add), ("add_chain", add_chain)];

fn add(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [lhs, rhs] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            routes::allocating(load, harness, |engine| Ok(lhs.add(&rhs, engine)?))
        }
        "eager" | "eager-no-ad" | "eager-ad" => {
            eager::forward(load, harness, Layout::PLAIN, |s, x| {
                Ok([s.add(&x[0], &x[1])?])
            })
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
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |engine| {
            let first = lhs.add(&rhs, engine)?;
            Ok((1..length).try_fold(first, |sum, _| sum.add(&rhs, engine))?)
        }),
        "eager" | "eager-no-ad" | "eager-ad" => {
            eager::time(load, harness, Layout::PLAIN, |runtime, engine, x| {
                let mut add = |lhs: &_| runtime.with_eager_session(engine, |s| s.add(lhs, &x[1]));
                let first = add(&x[0])?;
                Ok([(1..length).try_fold(first, |sum, _| add(&sum))?])
            })
        }
        _ => load.unknown_route(),
    }
}
