use anyhow::Result;
use bench_worker::{Harness, Load};
use tenferro_linalg::TensorLinalgExt;

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[("solve", solve)];

fn solve(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [matrix, rhs] = tensors::operands(load)?;
    match load.route() {
        "concrete-fresh" | "concrete-shared" => {
            routes::allocating(load, harness, |engine| Ok(matrix.solve(&rhs, engine)?))
        }
        _ => load.unknown_route(),
    }
}
