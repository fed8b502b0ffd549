//! Contractions along a given path. Axes are reversed, as in the instance files' column-major
//! form, so that tenferro walks the same memory as the row-major libraries.

use anyhow::{Context, Result, ensure};
use bench_worker::{Harness, Load};
use serde::Deserialize;
use tenferro_ad::{EagerSession, EagerTensor};
use tenferro_einsum::{
    EagerSessionEinsumExt, EinsumOptimize, EinsumSubscripts, TraceContextEinsumExt,
};
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{eager, tensors::Layout, traces};

pub const OPERATIONS: &[Operation] = &[("contract", contract)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params {
    subscripts: String,
    path: Vec<(usize, usize)>,
}

type Labels = Vec<u32>;

fn contract(load: &Load, harness: &mut Harness) -> Result<()> {
    let Params { subscripts, path } = load.params()?;
    let (terms, output) = subscripts
        .split_once("->")
        .context("no -> in the subscripts")?;
    let reversed = |term: &str| term.chars().rev().map(u32::from).collect::<Labels>();
    let (terms, output) = (
        terms.split(',').map(reversed).collect::<Vec<_>>(),
        reversed(output),
    );
    let whole = EinsumSubscripts::new(
        &terms.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        &output,
    );
    match load.route() {
        "eager" if path.is_empty() => eager::forward(load, harness, Layout::Reversed, |s, x| {
            Ok([s.einsum_subscripts(&[&x[0]], &whole)?])
        }),
        "eager" => {
            let steps = steps(terms, &output, &path)?;
            eager::forward(load, harness, Layout::Reversed, |s, x| {
                Ok([replay(s, x, &steps)?])
            })
        }
        "trace" => {
            let tensors = Layout::Reversed.tensors(load)?;
            let graph = traces::compile(&tensors.iter().collect::<Vec<_>>(), |trace, inputs| {
                Ok(trace.einsum_subscripts_with(inputs, &whole, EinsumOptimize::Path(path))?)
            })?;
            let reads = tensors
                .iter()
                .map(TensorRead::from_tensor)
                .collect::<Vec<_>>();
            traces::time(load, harness, Layout::Reversed, &graph, &reads)
        }
        _ => load.unknown_route(),
    }
}

/// One pair of a path. Operands are numbered through the inputs, then the steps' results.
struct Step {
    operands: [usize; 2],
    subscripts: EinsumSubscripts,
}

/// Only a traced einsum takes a path, so the eager route follows it pair by pair.
fn steps(terms: Vec<Labels>, output: &Labels, path: &[(usize, usize)]) -> Result<Vec<Step>> {
    let inputs = terms.len();
    let mut live = terms.into_iter().enumerate().collect::<Vec<_>>();
    let mut steps = Vec::new();
    for &(one, other) in path {
        ensure!(
            one != other && one.max(other) < live.len(),
            "the path does not fit"
        );
        let (rhs, lhs) = (live.remove(one.max(other)), live.remove(one.min(other)));
        let needed = |label: &&u32| {
            output.contains(label) || live.iter().any(|(_, term)| term.contains(label))
        };
        // The order in which a product leaves its axes: free ones, then the batch.
        let (shared, free): (Labels, Labels) = lhs
            .1
            .iter()
            .chain(&rhs.1)
            .filter(needed)
            .partition(|label| lhs.1.contains(label) && rhs.1.contains(label));
        let mut kept = Labels::new();
        for label in free.into_iter().chain(shared) {
            if !kept.contains(&label) {
                kept.push(label);
            }
        }
        let kept = if live.is_empty() {
            output.clone()
        } else {
            kept
        };
        let subscripts = EinsumSubscripts::new(&[&lhs.1, &rhs.1], &kept);
        live.push((inputs + steps.len(), kept));
        steps.push(Step {
            operands: [lhs.0, rhs.0],
            subscripts,
        });
    }
    Ok(steps)
}

fn replay(
    session: &mut EagerSession,
    inputs: &[EagerTensor],
    steps: &[Step],
) -> Result<EagerTensor> {
    let mut results = Vec::<Option<EagerTensor>>::with_capacity(steps.len());
    for step in steps {
        // Taking a partial result frees it as soon as it has been used.
        let taken = step.operands.map(|at| {
            at.checked_sub(inputs.len())
                .and_then(|at| results[at].take())
        });
        let operand = |side: usize| {
            taken[side]
                .as_ref()
                .unwrap_or_else(|| &inputs[step.operands[side]])
        };
        results.push(Some(
            session.einsum_subscripts(&[operand(0), operand(1)], &step.subscripts)?,
        ));
    }
    results.pop().flatten().context("the path is empty")
}
