//! The eager routes.

use std::sync::Arc;

use anyhow::{Context, Result};
use bench_worker::{Array, Harness, Layout, Load, Outputs, Timed};
use tenferro_ad::{EagerRuntime, EagerTensor};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    scopes,
    tensors::{self, Convention},
};

/// A case's inputs as leaves, of which the first `tracked` record gradients.
pub fn leaves(
    runtime: &Arc<EagerRuntime>,
    inputs: &[Array],
    tracked: usize,
) -> Result<Vec<EagerTensor>> {
    let leaf = |(index, array)| {
        let tensor = tensors::tensor(Array::clone(array))?;
        Ok(if index < tracked {
            runtime.variable_from(tensor)?
        } else {
            runtime.constant_from(tensor)?
        })
    };
    inputs.iter().enumerate().map(leaf).collect()
}

/// A case's inputs as leaves that record nothing.
pub fn constants(
    runtime: &Arc<EagerRuntime>,
    load: &Load,
    layout: Layout,
) -> Result<Vec<EagerTensor>> {
    let tensors = tensors::inputs(load, layout)?.into_iter();
    tensors
        .map(|tensor| Ok(runtime.constant_from(tensor)?))
        .collect()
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

    pub fn results(&self) -> &[EagerTensor; N] {
        &self.results
    }

    /// Eager tensors can share a buffer, so each output says whether it lies in an input's.
    pub fn outputs(
        &self,
        convention: impl Into<Convention>,
        inputs: &[EagerTensor],
    ) -> Result<Outputs> {
        let pairs = self.results.iter().zip(&self.copies);
        let reads = pairs.map(|(result, copy)| match copy {
            Some(copy) => TensorRead::from_tensor(copy),
            None => result.tensor_read(),
        });
        let mut outputs = tensors::outputs(reads.clone(), convention)?;
        for (output, read) in outputs.values.iter_mut().zip(reads) {
            let memory = tensors::memory(read)?;
            for input in inputs {
                let theirs = tensors::memory(input.tensor_read())?;
                output.facts.aliases_input |= tensors::overlap(&memory, &theirs);
            }
        }
        Ok(outputs)
    }
}

/// Times eager calls of a case's inputs.
pub fn forward<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    call: impl Fn(&[EagerTensor]) -> Result<[EagerTensor; N]> + Sync,
) -> Result<()> {
    let convention = convention.into();
    if load.route() == "eager-ad" {
        return recording(load, harness, convention, &call);
    }
    let inputs = tensors::inputs(load, convention.layout)?;
    of_constants(load, harness, convention, inputs, &call)
}

pub type Call<'a, const N: usize> = dyn Fn(&[EagerTensor]) -> Result<[EagerTensor; N]> + Sync + 'a;

/// Times eager calls of these tensors, which become leaves before the clock.
pub fn of_constants<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: Convention,
    tensors: Vec<Tensor>,
    call: &Call<N>,
) -> Result<()> {
    let backend = scopes::backend(load)?;
    let runtime = EagerRuntime::with_cpu_backend(backend.clone())?;
    let leaves = tensors.into_iter().map(|each| runtime.constant_from(each));
    let case = Timed::new(
        leaves.collect::<Result<Vec<_>, _>>()?,
        |leaves| Dense::of(call(leaves)?),
        |leaves, dense| dense.outputs(convention, leaves),
    );
    scopes::in_execution_scope(harness, &backend, case)
}

/// The leaves are tracked, and the reverse pass runs after the clock, to show that the timed call
/// recorded what it should.
fn recording<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    convention: Convention,
    call: &Call<N>,
) -> Result<()> {
    let (backend, inputs) = (scopes::backend(load)?, convention.layout.inputs(load)?);
    let runtime = EagerRuntime::with_cpu_backend(backend.clone())?;
    let case = Timed::new(
        Vec::new(),
        |leaves| Dense::of(call(leaves)?),
        |leaves, dense| {
            let mut outputs = dense.outputs(convention, leaves)?;
            if let Some(cotangent) = &load.cotangent {
                runtime.clear_grads()?;
                let cotangent =
                    runtime.constant_from(tensors::tensor(convention.layout.input(cotangent)?)?)?;
                dense.results[0].backward_with(&cotangent)?;
                outputs.gradients = gradients(convention.layout, leaves)?;
            }
            Ok(outputs)
        },
    );
    let case = case.reset(|old, _| {
        *old = leaves(&runtime, &inputs, inputs.len())?;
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
