//! Of oneDNN's types, tenferro has only f32. It has no layers. Its ReLU is a maximum.

use anyhow::Result;
use bench_worker::{Array, Harness, Load, Outputs, strides, unsupported};
use serde::Deserialize;

use super::Operation;
use crate::{
    api::{Engine, Entered, direct, traits::*},
    routes,
    tenferro::tensor::{Tensor, TensorRead},
    tensors::{self, FLAT, Strided},
};

pub const OPERATIONS: &[Operation] = &[
    ("dnn_conv", |_, _| unsupported(NO_CONVOLUTION)),
    ("dnn_conv_into", |_, _| unsupported(NO_CONVOLUTION)),
    ("dnn_eltwise", eltwise),
    ("dnn_eltwise_into", |_, _| {
        unsupported("tenferro has no activation that takes a destination")
    }),
    ("dnn_reorder", reorder),
    ("dnn_reorder_into", reorder),
];

const NO_CONVOLUTION: &str = "tenferro has no convolution";

/// The other parameters cannot change the work on flat memory.
#[derive(Deserialize)]
struct Eltwise {
    shape: Vec<usize>,
    dtype: String,
    algorithm: String,
    alpha: f32,
    beta: f32,
}

/// The transposition says all that the tags do.
#[derive(Deserialize)]
struct Reorder {
    dtypes: [String; 2],
    transposition: Option<[Vec<usize>; 2]>,
}

fn open(load: &Load, dtypes: &[String]) -> Result<Engine> {
    if let Some(other) = dtypes.iter().find(|dtype| *dtype != "f32") {
        return unsupported(format!("tenferro has no conversion to or from {other}"));
    }
    match load.route() {
        "concrete-fresh" | "concrete-shared" => Engine::open(load),
        _ => load.unknown_route(),
    }
}

type Activation<'a> = dyn Fn(&mut dyn Entered) -> Result<Tensor> + Sync + 'a;

fn eltwise(load: &Load, harness: &mut Harness) -> Result<()> {
    let it: Eltwise = load.params()?;
    let mut engine = open(load, &[it.dtype])?;
    let [x] = tensors::operands(&mut engine, load)?;
    if x.shape() != [it.shape.iter().product::<usize>()] {
        return unsupported("tenferro has no padded layouts");
    }
    let mut scalar = |value: f32| tensors::tensor(&mut engine, Array::new(&[], &[value]));
    let (alpha, beta) = (scalar(it.alpha)?, scalar(it.beta)?);
    let call: &Activation = match (it.algorithm.trim_end_matches("_dst"), it.alpha) {
        ("abs", _) => &|e| Ok(direct!(e, x.abs())?),
        ("clip", _) => &|e| Ok(direct!(e, x.clamp(&alpha, &beta))?),
        ("exp", _) => &|e| Ok(direct!(e, x.exp())?),
        ("gelu_erf", _) => &|e| Ok(direct!(e, x.gelu())?),
        ("gelu_tanh", _) => &|e| Ok(direct!(e, x.gelu_tanh())?),
        ("log", _) => &|e| Ok(direct!(e, x.log())?),
        ("logistic", _) => &|e| Ok(direct!(e, x.sigmoid())?),
        ("relu", 0.0) => &|e| Ok(direct!(e, x.maximum(&alpha))?),
        ("sqrt", _) => &|e| Ok(direct!(e, x.sqrt())?),
        ("square", _) => &|e| Ok(direct!(e, x.mul(&x))?),
        ("swish", 1.0) => &|e| Ok(direct!(e, x.silu())?),
        ("tanh", _) => &|e| Ok(direct!(e, x.tanh())?),
        (other, _) => return unsupported(format!("tenferro has no such {other}")),
    };
    routes::allocating(engine, load, harness, call)
}

fn reorder(load: &Load, harness: &mut Harness) -> Result<()> {
    let it: Reorder = load.params()?;
    let mut engine = open(load, &it.dtypes)?;
    let Some([extents, order]) = it.transposition else {
        return unsupported("tenferro has no padded or unevenly blocked layouts");
    };
    // Reversed, the destination's row-major axes are those of a column-major copy.
    let pick = |of: &[usize]| Vec::from_iter(order.iter().rev().map(|&axis| of[axis]));
    let mut memory = load.operands::<1>()?[0].dense()?;
    memory.shape = pick(&extents);
    let poison = memory.poisoned();
    let source = Strided::new(&mut engine, (memory, pick(&strides::row_major(&extents))))?;
    let view = source.view()?;
    if load.op.ends_with("_into") {
        return routes::reusing(engine, load, harness, FLAT, &poison, &|e, out| {
            Ok(e.copy_read_into(view.clone(), out)?)
        });
    }
    routes::direct(
        engine,
        load,
        harness,
        |e| Ok(e.to_contiguous_read(view.clone())?),
        |engine, copy| -> Result<Outputs> {
            tensors::outputs(engine, [TensorRead::from_tensor(copy)], FLAT)
        },
    )
}
