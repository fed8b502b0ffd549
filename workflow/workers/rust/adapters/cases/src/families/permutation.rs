use anyhow::Result;
use bench_worker::{Array, Harness, Load, Outputs, params::Permute, unsupported};

use super::Operation;
use crate::{
    api::{Engine, Entered, direct, traits::*},
    routes,
    tenferro::tensor::{Tensor, TensorRead},
    tensors::{self, FLAT, Strided},
};

pub const OPERATIONS: &[Operation] = &[("permute", permute), ("permute_into", permute_into)];

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let (pattern, mut engine) = (load.params::<Permute>()?, Engine::open(load)?);
    match load.route() {
        "concrete-fresh" | "concrete-shared" | "to-contiguous" => {
            let source = Strided::new(&mut engine, permuted(load, &pattern)?)?;
            let view = source.view()?;
            let copy = |e: &mut dyn Entered| Ok(e.to_contiguous_read(view.clone())?);
            routes::direct(engine, load, harness, copy, read)
        }
        "transpose" => {
            let source = tensors::tensor(&mut engine, compact(load, &pattern)?)?;
            let copy = |e: &mut dyn Entered| Ok(direct!(e, source.transpose(&pattern.axes))?);
            routes::direct(engine, load, harness, copy, read)
        }
        _ => load.unknown_route(),
    }
}

fn permute_into(load: &Load, harness: &mut Harness) -> Result<()> {
    let ("concrete-fresh" | "concrete-shared" | "copy-into") = load.route() else {
        return load.unknown_route();
    };
    let (source, mut engine) = (permuted(load, &load.params()?)?, Engine::open(load)?);
    let poison = source.0.poisoned();
    let source = Strided::new(&mut engine, source)?;
    let view = source.view()?;
    routes::reusing(engine, load, harness, FLAT, &poison, &|e, out| {
        Ok(e.copy_read_into(view.clone(), out)?)
    })
}

/// The memory under the shape and strides that have the copy's order of axes.
fn permuted(load: &Load, pattern: &Permute) -> Result<(Array, Vec<usize>)> {
    let [memory] = load.operands()?;
    let mut memory = memory.dense()?;
    let (shape, strides) = pattern.permuted(memory.shape.iter().product())?;
    memory.shape = shape;
    Ok((memory, strides))
}

fn compact(load: &Load, pattern: &Permute) -> Result<Array> {
    let [memory] = load.operands()?;
    let mut memory = memory.dense()?;
    if !pattern.is_dense(memory.shape.iter().product())? {
        return unsupported("a tensor is always compact, and cannot have these strides");
    }
    memory.shape.clone_from(&pattern.shape);
    Ok(memory)
}

fn read(engine: &mut Engine, copy: &Tensor) -> Result<Outputs> {
    tensors::outputs(engine, [TensorRead::from_tensor(copy)], FLAT)
}
