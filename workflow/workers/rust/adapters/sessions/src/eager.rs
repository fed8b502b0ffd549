//! The eager routes.

use std::sync::Arc;

use anyhow::{Context, Result};
use bench_worker::{Array, Harness, Layout, Load, Outputs, Timed};
use tenferro_ad::{EagerRuntime, EagerTensor};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{scopes, tensors};

/// A case's inputs as leaves, of which the first `tracked` record gradients.
pub fn leaves(
    runtime: &Arc<EagerRuntime>,
    inputs: &[Array],
    tracked: usize,
) -> Result<Vec<EagerTensor>> {
    let leaf = |(index, array)| {
        let tensor = tensors::tensor(array)?;
        Ok(if index < tracked {
            runtime.variable_from(tensor)?
        } else {
            runtime.constant_from(tensor)?
        })
    };
    inputs.iter().enumerate().map(leaf).collect()
}

/// Eager results, each with its dense copy if it needed one.
pub struct Dense<const N: usize> {
    results: [EagerTensor; N],
    copies: [Option<Box<Tensor>>; N],
}

impl<const N: usize> Dense<N> {
    /// An eager result can be a strided view that has done none of the moving yet.
    /// This belongs inside the clock, and copies only then, since `to_tensor` always does.
    pub fn of(results: [EagerTensor; N]) -> Result<Self> {
        let mut copies = [const { None }; N];
        for (result, copy) in results.iter().zip(&mut copies) {
            if !result.tensor_read().is_col_major_contiguous()? {
                *copy = Some(Box::new(result.to_tensor()?));
            }
        }
        Ok(Self { results, copies })
    }

    pub fn outputs(&self, layout: Layout) -> Result<Outputs> {
        let pairs = self.results.iter().zip(&self.copies);
        let reads = pairs.map(|(result, copy)| match copy {
            Some(copy) => TensorRead::from_tensor(copy),
            None => result.tensor_read(),
        });
        tensors::outputs(reads, layout)
    }
}

/// Times eager calls. On `eager-ad` the leaves are tracked, and the reverse pass runs after
/// the clock, to show that the timed call recorded what it should.
pub fn forward<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    call: impl Fn(&[EagerTensor]) -> Result<[EagerTensor; N]> + Sync,
) -> Result<()> {
    let (backend, inputs) = (scopes::backend(load.threads)?, layout.inputs(load)?);
    let runtime = EagerRuntime::with_cpu_backend(backend.clone())?;
    let tracked = if load.route() == "eager-ad" {
        inputs.len()
    } else {
        0
    };
    let case = Timed::new(
        leaves(&runtime, &inputs, tracked)?,
        |leaves| Dense::of(call(leaves)?),
        |leaves, dense| {
            let mut outputs = dense.outputs(layout)?;
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                let cotangent = runtime.constant_from(tensors::input(cotangent)?)?;
                dense.results[0].backward_with(&cotangent)?;
                outputs.gradients = gradients(layout, leaves)?;
            }
            Ok(outputs)
        },
    );
    let case = case.reset(|old, _| {
        if tracked > 0 {
            *old = leaves(&runtime, &inputs, tracked)?;
        }
        Ok(())
    });
    scopes::in_execution_scope(harness, &backend, case)
}

/// What `backward` has left in the leaves.
pub fn gradients(layout: Layout, leaves: &[EagerTensor]) -> Result<Vec<Array>> {
    let stored = leaves.iter().map(|leaf| {
        Ok(leaf
            .grad()?
            .context("a leaf has no gradient")?
            .to_tensor()?)
    });
    let stored = stored.collect::<Result<Vec<_>>>()?;
    Ok(tensors::outputs(stored.iter().map(TensorRead::from_tensor), layout)?.values)
}
