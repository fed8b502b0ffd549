use anyhow::Result;
use bench_worker::{DotAxes, Harness, Layout, Load};

use super::Operation;
use crate::{eager, routes, tensors::dot_config, traces};

pub const OPERATIONS: &[Operation] = &[("matmul", matmul)];

fn matmul(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    load.operands::<2>()?;
    let layout = Layout::of_matrices(load)?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    match load.route() {
        "concrete-fresh" | "concrete-shared" => routes::on_matrices(load, harness, |session, x| {
            Ok([session.dot_general(&x[0], &x[1], &config)?])
        }),
        "eager" => eager::forward(load, harness, layout, |x| {
            Ok([x[0].dot_general(&x[1], config.clone())?])
        }),
        "trace" => traces::of_tensors(load, harness, layout, &[], |x| {
            Ok(vec![x[0].dot_general(&x[1], config)?])
        }),
        _ => load.unknown_route(),
    }
}
