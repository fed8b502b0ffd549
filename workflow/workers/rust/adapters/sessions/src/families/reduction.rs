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
            let axes = (0..values.shape().len()).collect::<Vec<_>>();
            routes::allocating(load, harness, |session| {
                Ok(values.reduce_sum(&axes, session)?)
            })
        }
        "eager" => eager::forward(load, harness, Layout::PLAIN, |x| {
            Ok([x[0].reduce_sum(None)?])
        }),
        "trace" => traces::of_tensors(load, harness, Layout::PLAIN, &[], |x| {
            Ok(vec![x[0].reduce_sum(None)?])
        }),
        _ => load.unknown_route(),
    }
}
