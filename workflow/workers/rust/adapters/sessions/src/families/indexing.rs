use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_runtime::GatherConfig;

use super::Operation;
use crate::{eager, routes, tensors, traces};

pub const OPERATIONS: &[Operation] = &[("take", take)];

fn take(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [values, indices] = tensors::operands(load)?;
    let config = GatherConfig {
        offset_dims: vec![],
        collapsed_slice_dims: vec![0],
        start_index_map: vec![0],
        index_vector_dim: indices.shape().len(),
        slice_sizes: vec![1],
    };
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |session| {
            Ok(session.gather(&values, &indices, &config)?)
        }),
        // The eager gather consumes its configuration, so every caller pays for one a call.
        "eager" => eager::forward(load, harness, Layout::PLAIN, |x| {
            Ok([x[0].gather(&x[1], config.clone())?])
        }),
        "trace" => traces::of_tensors(load, harness, Layout::PLAIN, &[], |x| {
            Ok(vec![x[0].gather(&x[1], config)?])
        }),
        _ => load.unknown_route(),
    }
}
