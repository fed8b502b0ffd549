use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_runtime::TensorSessionOpsExt;

use super::Operation;
use crate::{eager, routes, tensors, traces};

pub const OPERATIONS: &[Operation] = &[("sum", sum)];

fn sum(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [values] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            routes::allocating(load, harness, |engine| Ok(values.reduce_sum(None, engine)?))
        }
        "eager" => eager::forward(load, harness, Layout::PLAIN, |session, x| {
            Ok([session.reduce_sum(&x[0], None)?])
        }),
        "trace" => traces::of_tensors(load, harness, Layout::PLAIN, &[], |x| {
            Ok(vec![x[0].reduce_sum(None)?])
        }),
        _ => load.unknown_route(),
    }
}
