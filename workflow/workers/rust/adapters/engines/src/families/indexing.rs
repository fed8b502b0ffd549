use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_runtime::{GatherConfig, TensorSessionOpsExt};

use super::Operation;
use crate::{eager, routes, tensors, traces};

pub const OPERATIONS: &[Operation] = &[("take", take)];

fn take(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [values, indices] = tensors::operands(load)?;
    // gather consumes its configuration, so every caller pays for one a call.
    let config = || GatherConfig {
        offset_dims: vec![],
        collapsed_slice_dims: vec![0],
        start_index_map: vec![0],
        index_vector_dim: indices.shape().len(),
        slice_sizes: vec![1],
    };
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |engine| {
            Ok(values.gather(&indices, config(), engine)?)
        }),
        "eager" => eager::forward(load, harness, Layout::PLAIN, |session, x| {
            Ok([session.gather(&x[0], &x[1], config())?])
        }),
        "trace" => traces::of_tensors(load, harness, Layout::PLAIN, &[], |x| {
            Ok(vec![x[0].gather(&x[1], config())?])
        }),
        _ => load.unknown_route(),
    }
}
