use anyhow::Result;
use bench_worker::{Harness, Load, params};

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("permute", permute)];

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let permute = load.params::<params::Permute>()?;
    if !matches!(load.route(), "concrete-fresh" | "concrete-shared") {
        return load.unknown_route();
    }
    let [memory] = load.operands()?;
    let memory = memory.dense()?;
    let (shape, strides) = permute.permuted(memory.shape.iter().product())?;
    let view = tensors::strided(&memory, &shape, &strides)?;
    routes::direct(
        load,
        harness,
        |session| Ok(session.to_contiguous_read(view.clone())?),
        tensors::flat,
    )
}
