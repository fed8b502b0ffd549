use anyhow::Result;
use bench_worker::{Harness, Load};
use tenferro_runtime::{GatherConfig, TensorSessionOpsExt};

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("take", take)];

fn take(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [values, indices] = load.operands()?;
    // gather wants each index as a vector of length 1.
    let values = tensors::input(values)?;
    let mut indices = indices.dense()?;
    let config = GatherConfig {
        offset_dims: vec![],
        collapsed_slice_dims: vec![0],
        start_index_map: vec![0],
        index_vector_dim: indices.shape.len(),
        slice_sizes: vec![1],
    };
    indices.shape.push(1);
    let indices = tensors::tensor(&indices)?;
    match load.route() {
        // gather consumes its configuration, so every caller pays for one a call.
        "concrete-fresh" | "concrete-shared" => routes::allocating(load, harness, |engine| {
            Ok(values.gather(&indices, config.clone(), engine)?)
        }),
        _ => load.unknown_route(),
    }
}
