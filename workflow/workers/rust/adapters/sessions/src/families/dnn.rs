//! tenferro has f32 alone of oneDNN's types, and no layers. Its ReLU is a maximum.

use anyhow::Result;
use bench_worker::{Array, Harness, Layout, Load, strides, unsupported};
use serde::Deserialize;
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::{BackendSession, DType, Tensor, TensorWrite};

use super::Operation;
use crate::{forms, routes, scopes, tensors};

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

fn admit(load: &Load, dtypes: &[String]) -> Result<()> {
    match dtypes.iter().find(|dtype| *dtype != "f32") {
        Some(other) => unsupported(format!("tenferro has no conversion to or from {other}")),
        None => forms::only_direct(load),
    }
}

type Activation<'a> =
    dyn Fn(&mut dyn BackendSession) -> tenferro_tensor::Result<Tensor> + Sync + 'a;

fn eltwise(load: &Load, harness: &mut Harness) -> Result<()> {
    let it: Eltwise = load.params()?;
    admit(load, &[it.dtype])?;
    let [x] = tensors::operands(load, Layout::PLAIN)?;
    if x.shape() != [it.shape.iter().product::<usize>()] {
        return unsupported("tenferro has no padded layouts");
    }
    let scalar = |value: f32| tensors::tensor(Array::new(&[], &[value]));
    let (alpha, beta) = (scalar(it.alpha)?, scalar(it.beta)?);
    let call: &Activation = match (it.algorithm.trim_end_matches("_dst"), it.alpha) {
        ("abs", _) => &|session| x.abs(session),
        ("clip", _) => &|session| x.clamp(&alpha, &beta, session),
        ("exp", _) => &|session| x.exp(session),
        ("log", _) => &|session| x.log(session),
        ("relu", 0.0) => &|session| x.maximum(&alpha, session),
        ("sqrt", _) => &|session| x.sqrt(session),
        ("square", _) => &|session| x.mul(&x, session),
        ("tanh", _) => &|session| x.tanh(session),
        (other, _) => return unsupported(format!("this tenferro has no such {other}")),
    };
    routes::allocating(load, harness, |session| Ok(call(session)?))
}

fn reorder(load: &Load, harness: &mut Harness) -> Result<()> {
    let it: Reorder = load.params()?;
    admit(load, &it.dtypes)?;
    let Some([extents, order]) = it.transposition else {
        return unsupported("tenferro has no padded or unevenly blocked layouts");
    };
    // Reversed, the destination's row-major axes are those of a column-major copy.
    let pick = |of: &[usize]| Vec::from_iter(order.iter().rev().map(|&axis| of[axis]));
    let (memory, shape) = (load.operands::<1>()?[0].dense()?, pick(&extents));
    let view = tensors::strided(&memory, &shape, &pick(&strides::row_major(&extents)))?;
    if !load.op.ends_with("_into") {
        let copy = |s: &mut dyn BackendSession| Ok(s.to_contiguous_read(view.clone())?);
        return routes::direct(load, harness, copy, tensors::flat);
    }
    scopes::in_session(
        harness,
        scopes::backend(load)?,
        tensors::destination(&shape, DType::F32)?,
        |out, _| tensors::poison(out),
        |s, out| Ok(s.copy_read_into(view.clone(), TensorWrite::from_tensor(out))?),
        |out, ()| tensors::flat(out),
    )
}
