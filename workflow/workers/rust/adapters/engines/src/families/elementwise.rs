use std::num::NonZeroUsize;

use anyhow::Result;
use bench_worker::{Harness, Load};
use serde::Deserialize;
use tenferro_ad::EagerTensor;
use tenferro_cpu::CpuEngine;
use tenferro_runtime::TensorSessionOpsExt;

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("add", add), ("add_chain", add_chain)];

fn eager_add(engine: &mut CpuEngine, lhs: &EagerTensor, rhs: &EagerTensor) -> Result<EagerTensor> {
    Ok(lhs
        .runtime()
        .with_eager_session(engine, |session| session.add(lhs, rhs))?)
}

fn add(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            let [lhs, rhs] = tensors::operands(load)?;
            routes::allocating(load, harness, |engine| Ok(lhs.add(&rhs, engine)?))
        }
        "eager-no-ad" | "eager-ad" => routes::eager(load, harness, eager_add),
        _ => load.unknown_route(),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chain {
    length: NonZeroUsize,
}

fn add_chain(load: &Load, harness: &mut Harness) -> Result<()> {
    let length = load.params::<Chain>()?.length.get();
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            let [lhs, rhs] = tensors::operands(load)?;
            routes::allocating(load, harness, |engine| {
                let first = lhs.add(&rhs, engine)?;
                Ok((1..length).try_fold(first, |sum, _| sum.add(&rhs, engine))?)
            })
        }
        "eager-no-ad" | "eager-ad" => routes::eager(load, harness, |engine, lhs, rhs| {
            let first = eager_add(engine, lhs, rhs)?;
            (1..length).try_fold(first, |sum, _| eager_add(engine, &sum, rhs))
        }),
        _ => load.unknown_route(),
    }
}
