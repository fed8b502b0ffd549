use anyhow::Result;
use bench_worker::{Harness, Load, params};
use tenferro_tensor::{TensorRead, TensorStructural};

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("permute", permute)];

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let permute = load.params::<params::Permute>()?;
    let ("concrete-fresh" | "concrete-shared") = load.route() else {
        return load.unknown_route();
    };
    let [memory] = load.operands()?;
    let mut memory = memory.dense()?;
    let (shape, strides) = permute.permuted(memory.shape.iter().product())?;
    memory.shape = shape;
    let source = (memory, strides);
    let view = tensors::view(&source)?;
    routes::direct(
        load,
        harness,
        |engine| Ok(engine.to_contiguous_read(view.clone())?),
        |copy| {
            let mut flat = tensors::array(TensorRead::from_tensor(copy))?;
            flat.shape = vec![flat.shape.iter().product()];
            Ok([flat].into_iter().collect())
        },
    )
}
