use anyhow::Result;
use bench_worker::{Harness, Load};
use tenferro_runtime::TensorSessionOpsExt;

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("sum", sum)];

fn sum(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [values] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            routes::allocating(load, harness, |engine| Ok(values.reduce_sum(None, engine)?))
        }
        _ => load.unknown_route(),
    }
}
