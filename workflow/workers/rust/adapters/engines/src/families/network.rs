//! Contractions along a given path. Axes are reversed, as in the instance files' column-major
//! form, so that tenferro walks the same memory as the row-major libraries.

use anyhow::Result;
use bench_worker::{Harness, Layout, Load, Network};
use tenferro_einsum::{
    EagerSessionEinsumExt, EinsumOptimize, EinsumSubscripts, TraceContextEinsumExt,
};
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{
    eager,
    engine::Engine,
    tensors,
    traces::{self, Extension, extension},
};

pub const OPERATIONS: &[Operation] = &[("contract", contract)];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_einsum)];

fn contract(load: &Load, harness: &mut Harness) -> Result<()> {
    let (network, layout) = (Network::reversed(load.params()?)?, Layout::Reversed);
    let whole = network.subscripts(EinsumSubscripts::new);
    match load.route() {
        "eager" if network.path.is_empty() => eager::forward(load, harness, layout, &|s, x| {
            Ok([s.einsum_subscripts(&[&x[0]], &whole)?])
        }),
        // Only a traced einsum takes a path.
        "eager" => {
            let steps = network.steps(EinsumSubscripts::new)?;
            eager::forward(load, harness, layout, &|s, x| {
                Ok([steps.replay(x, |pair, step| Ok(s.einsum_subscripts(&pair, step)?))?])
            })
        }
        "trace" => {
            let mut engine = Engine::open(load)?;
            let tensors = tensors::inputs(&mut engine, load, layout)?;
            let path = EinsumOptimize::Path(network.path);
            let graph = traces::compile(&tensors.iter().collect::<Vec<_>>(), |trace, inputs| {
                Ok(trace.einsum_subscripts_with(inputs, &whole, path)?)
            })?;
            let reads = tensors.iter().map(TensorRead::from_tensor);
            traces::time(
                engine,
                harness,
                layout,
                EXTENSIONS,
                &graph,
                &reads.collect::<Vec<_>>(),
            )
        }
        _ => load.unknown_route(),
    }
}
