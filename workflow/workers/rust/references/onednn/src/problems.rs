//! The operations of the family `dnn`, up to the point where a primitive can be made.

use std::{ffi::c_int, ptr::null_mut};

use anyhow::{Context, Result, ensure};
use bench_worker::{Layout, Load};
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    api::*,
    objects::{Cpu, Memory, Object, Plan, check, dims, layout, row_major},
};

pub struct Problem {
    pub plan: Plan,
    /// By role, in any layout and type.
    pub inputs: Vec<(c_int, Memory)>,
    pub output: Output,
}

/// What the protocol wants of the destination.
pub enum Output {
    Memory(Dtype),
    Logical(Vec<usize>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Eltwise {
    shape: Vec<usize>,
    dtype: Dtype,
    tag: String,
    algorithm: Activation,
    alpha: f32,
    beta: f32,
    propagation: Propagation,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reorder {
    shape: Vec<usize>,
    dtypes: [Dtype; 2],
    tags: [String; 2],
    #[serde(rename = "transposition")]
    _transposition: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Conv {
    dtypes: [Dtype; 3],
    tags: [String; 3],
    strides: Vec<i64>,
    dilations: Vec<i64>,
    padding: Vec<[i64; 2]>,
    groups: Option<usize>,
    algorithm: Convolution,
    fpmath: Fpmath,
    propagation: Propagation,
}

pub fn eltwise(cpu: &Cpu, load: &Load) -> Result<Problem> {
    let it: Eltwise = load.params()?;
    let both = layout(&it.shape, it.dtype, &it.tag)?;
    #[rustfmt::skip]
    let plan = Plan::new(|made| unsafe {
        dnnl_eltwise_forward_primitive_desc_create(
            made, cpu.engine.0, it.propagation, it.algorithm,
            both.0, both.0, it.alpha, it.beta, null_mut(),
        )
    })?;
    Ok(Problem {
        plan,
        inputs: vec![(SOURCE, unpadded(cpu, load, &it.shape, &it.tag)?)],
        output: Output::Memory(it.dtype),
    })
}

pub fn reorder(cpu: &Cpu, load: &Load) -> Result<Problem> {
    let it: Reorder = load.params()?;
    let [from, to] = [0, 1].map(|side| layout(&it.shape, it.dtypes[side], &it.tags[side]));
    let (from, to) = (from?, to?);
    Ok(Problem {
        plan: cpu.plan_reorder(from.0, to.0)?,
        inputs: vec![(SOURCE, unpadded(cpu, load, &it.shape, &it.tags[0])?)],
        output: Output::Memory(it.dtypes[1]),
    })
}

/// The input has values even where its layout has padding, which oneDNN expects to be zero.
fn unpadded(cpu: &Cpu, load: &Load, shape: &[usize], tag: &str) -> Result<Memory> {
    let [input] = load.operands()?;
    let given = cpu.holding(&layout(shape, Dtype::F32, tag)?, input.dense()?.as_slice()?)?;
    cpu.converted(&given, row_major(shape, Dtype::F32)?.0)
}

pub fn conv(cpu: &Cpu, load: &Load) -> Result<Problem> {
    let it: Conv = load.params()?;
    let shapes = load.inputs().iter().map(|input| input.shape());
    let mut shapes = shapes.collect::<Result<Vec<_>>>()?;
    ensure!(shapes.len() > 1, "a convolution needs weights");
    let result = it.result(&shapes[0], &shapes[1]).context("too few axes")?;
    if let Some(groups) = it.groups {
        shapes[1][0] /= groups.max(1);
        shapes[1].insert(0, groups);
    }
    let [source, weights, destination] = [(&shapes[0], 0), (&shapes[1], 1), (&result, 2)]
        .map(|(shape, at)| layout(shape, it.dtypes[at], &it.tags[at]));
    let (source, weights, destination) = (source?, weights?, destination?);
    let bias = shapes.get(2).map(|shape| layout(shape, Dtype::F32, "any"));
    let bias = bias.transpose()?;

    let attributes = Object::new(dnnl_primitive_attr_destroy, |made| unsafe {
        dnnl_primitive_attr_create(made)
    })?;
    check(unsafe { dnnl_primitive_attr_set_fpmath_mode(attributes.0, it.fpmath) })?;
    let gaps = dims(it.dilations.iter().map(|step| step - 1));
    let [before, after] = [0, 1].map(|end| dims(it.padding.iter().map(|ends| ends[end])));
    #[rustfmt::skip]
    let plan = Plan::new(|made| unsafe {
        dnnl_convolution_forward_primitive_desc_create(
            made, cpu.engine.0, it.propagation, it.algorithm,
            source.0, weights.0, bias.as_ref().map_or(null_mut(), |bias| bias.0), destination.0,
            &dims(it.strides), &gaps, &before, &after, attributes.0,
        )
    })?;

    let arrays = Layout::Reversed.inputs(load)?;
    let mut inputs = Vec::new();
    for ((role, shape), array) in [SOURCE, WEIGHTS, BIAS].into_iter().zip(shapes).zip(arrays) {
        let plain = row_major(&shape, Dtype::F32)?;
        inputs.push((role, cpu.holding(&plain, array.as_slice()?)?));
    }
    Ok(Problem {
        plan,
        inputs,
        output: Output::Logical(result),
    })
}

impl Conv {
    fn result(&self, source: &[usize], weights: &[usize]) -> Option<Vec<usize>> {
        let mut shape = vec![*source.first()?, *weights.first()?];
        for (axis, [before, after]) in self.padding.iter().enumerate() {
            let window = (*weights.get(axis + 2)? as i64 - 1) * self.dilations.get(axis)? + 1;
            let room = *source.get(axis + 2)? as i64 + before + after - window;
            shape.push(room.checked_div(*self.strides.get(axis)?)? as usize + 1);
        }
        Some(shape)
    }
}
