//! tenferro has f32 alone of oneDNN's types, and no layers. Its ReLU is a maximum.

use anyhow::Result;
use bench_worker::{Array, Harness, Load, Outputs, strides, unsupported};
use serde::Deserialize;
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{
    engine::Engine,
    routes,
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

fn eltwise(load: &Load, harness: &mut Harness) -> Result<()> {
    let it: Eltwise = load.params()?;
    let mut engine = open(load, &[it.dtype])?;
    let [x] = tensors::operands(&mut engine, load)?;
    if x.shape() != [it.shape.iter().product::<usize>()] {
        return unsupported("tenferro has no padded layouts");
    }
    let mut scalar = |value: f32| tensors::tensor(&mut engine, Array::new(&[], &[value]));
    let (alpha, beta) = (scalar(it.alpha)?, scalar(it.beta)?);
    let call: &dyn Fn(&mut Engine) -> tenferro_tensor::Result<_> =
        match (it.algorithm.trim_end_matches("_dst"), it.alpha) {
            ("abs", _) => &|engine| x.abs(engine.get()),
            ("clip", _) => &|engine| x.clamp(&alpha, &beta, engine.get()),
            ("exp", _) => &|engine| x.exp(engine.get()),
            ("gelu_erf", _) => &|engine| x.gelu(engine.get()),
            ("gelu_tanh", _) => &|engine| x.gelu_tanh(engine.get()),
            ("log", _) => &|engine| x.log(engine.get()),
            ("logistic", _) => &|engine| x.sigmoid(engine.get()),
            ("relu", 0.0) => &|engine| x.maximum(&alpha, engine.get()),
            ("sqrt", _) => &|engine| x.sqrt(engine.get()),
            ("square", _) => &|engine| x.mul(&x, engine.get()),
            ("swish", 1.0) => &|engine| x.silu(engine.get()),
            ("tanh", _) => &|engine| x.tanh(engine.get()),
            (other, _) => return unsupported(format!("tenferro has no such {other}")),
        };
    routes::direct(engine, harness, |engine| Ok(call(engine)?), routes::read)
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
        return routes::reusing(engine, harness, FLAT, &poison, &|engine, out| {
            Ok(engine.copy_read_into(view.clone(), out)?)
        });
    }
    routes::direct(
        engine,
        harness,
        |engine| Ok(engine.get().to_contiguous_read(view.clone())?),
        |engine, copy| -> Result<Outputs> {
            tensors::outputs(engine, [TensorRead::from_tensor(copy)], FLAT)
        },
    )
}
