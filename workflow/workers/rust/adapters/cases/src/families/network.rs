//! Contractions along a given path. Axes are reversed, as in the instance files' column-major
//! form, so that tenferro walks the same memory as the row-major libraries.

use anyhow::Result;
use bench_worker::{Harness, Layout, Load, Network};

use super::Operation;
use crate::{
    api::{Engine, Extension, eager, extension, traits::*},
    eager,
    tenferro::einsum::{EinsumOptimize, EinsumSubscripts},
    tensors, traces,
};

pub const OPERATIONS: &[Operation] = &[("contract", contract)];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_einsum)];

fn contract(load: &Load, harness: &mut Harness) -> Result<()> {
    let (network, layout) = (Network::reversed(load.params()?)?, Layout::Reversed);
    let whole = network.subscripts(EinsumSubscripts::new);
    match load.route() {
        "eager" if network.path.is_empty() => eager::forward(load, harness, layout, &|s, x| {
            let operands = [&x[0]];
            Ok([eager!(s, operands.einsum_subscripts(&whole))?])
        }),
        // Only a traced einsum takes a path.
        "eager" => {
            let steps = network.steps(EinsumSubscripts::new)?;
            eager::forward(load, harness, layout, &|s, x| {
                Ok(
                    [
                        steps
                            .replay(x, |pair, step| Ok(eager!(s, pair.einsum_subscripts(step))?))?,
                    ],
                )
            })
        }
        "trace" => {
            let mut engine = Engine::open(load)?;
            let tensors = tensors::inputs(&mut engine, load, layout)?;
            let path = EinsumOptimize::Path(network.path);
            let operands = Vec::from_iter(&tensors);
            let graph = traces::compile(&operands, |trace, inputs| {
                Ok(trace.einsum_subscripts_with(inputs, &whole, path)?)
            })?;
            traces::time(engine, load, harness, layout, EXTENSIONS, &graph, &operands)
        }
        _ => load.unknown_route(),
    }
}
