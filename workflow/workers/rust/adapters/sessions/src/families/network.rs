//! Contractions along a given path. Axes are reversed, as in the instance files' column-major
//! form, so that tenferro walks the same memory as the row-major libraries.

use anyhow::Result;
use bench_worker::{Harness, Layout, Load, Network};
use tenferro_cpu::CpuBackend;
use tenferro_einsum::{EagerEinsumExt, EinsumOptimize, EinsumSubscripts, TraceContextEinsumExt};

use super::Operation;
use crate::{
    eager, tensors,
    traces::{self, Extension},
};

pub const OPERATIONS: &[Operation] = &[("contract", contract)];

const EXTENSIONS: &[Extension] = &[tenferro_einsum::extension_module::<CpuBackend>];

fn contract(load: &Load, harness: &mut Harness) -> Result<()> {
    let (network, layout) = (Network::reversed(load.params()?)?, Layout::Reversed);
    let whole = network.subscripts(EinsumSubscripts::new);
    match load.route() {
        "eager" if network.path.is_empty() => eager::forward(load, harness, layout, |x| {
            Ok([[&x[0]].einsum_subscripts(&whole)?])
        }),
        // Only a traced einsum takes a path.
        "eager" => {
            let steps = network.steps(EinsumSubscripts::new)?;
            eager::forward(load, harness, layout, |x| {
                Ok([steps.replay(x, |pair, step| Ok(pair.einsum_subscripts(step)?))?])
            })
        }
        "trace" => {
            let tensors = tensors::inputs(load, layout)?;
            let path = EinsumOptimize::Path(network.path);
            let operands = tensors.iter().collect::<Vec<_>>();
            let graph = traces::compile(&operands, |trace, inputs| {
                Ok(trace.einsum_subscripts_with(inputs, &whole, path)?)
            })?;
            traces::time(load, harness, layout, EXTENSIONS, &graph, &operands)
        }
        _ => load.unknown_route(),
    }
}
