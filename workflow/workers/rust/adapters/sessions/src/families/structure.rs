use anyhow::Result;
use bench_worker::{
    Harness, Layout, Load,
    params::{self, Dtype},
};
use tenferro_tensor::DType;

use super::Operation;
use crate::forms::{Forms, eager_and_traced};

pub const OPERATIONS: &[Operation] = &[
    ("astype", astype),
    ("broadcast_to", broadcast_to),
    ("diag", diag),
    ("diagonal", diagonal),
    ("reshape", reshape),
    ("transpose", transpose),
    ("tril", tril),
    ("triu", triu),
];

/// Serves a session's method of one input, or the same arguments to the input's own method.
macro_rules! serve {
    ($load:ident, $harness:ident, $layout:expr, $direct:ident, $method:ident($($argument:expr),*)) => {{
        let forms = Forms::new(1, $layout).direct(|s, x| s.$direct(&x[0], $($argument),*));
        eager_and_traced!(forms, |x| x[0].$method($($argument),*)).serve($load, $harness)
    }};
}

fn transpose(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    serve!(load, harness, Layout::PLAIN, transpose, transpose(&[1, 0]))
}

fn tril(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    serve!(load, harness, Layout::PLAIN, tril, tril(0))
}

fn triu(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    serve!(load, harness, Layout::PLAIN, triu, triu(0))
}

fn reshape(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.reversed();
    serve!(
        load,
        harness,
        Layout::Reversed,
        reshape,
        reshape(&shape[..])
    )
}

fn broadcast_to(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.shape;
    let axes = (0..shape.len()).collect::<Vec<_>>();
    serve!(
        load,
        harness,
        Layout::PLAIN,
        broadcast_in_dim,
        broadcast_in_dim(&shape, &axes)
    )
}

fn astype(load: &Load, harness: &mut Harness) -> Result<()> {
    let dtype = match load.params::<params::Cast>()?.dtype {
        Dtype::F32 => DType::F32,
        Dtype::F64 => DType::F64,
        Dtype::C32 => DType::C32,
        Dtype::C64 => DType::C64,
        Dtype::I64 => DType::I64,
        Dtype::Bool => DType::Bool,
    };
    serve!(load, harness, Layout::PLAIN, cast, cast(dtype))
}

fn diagonal(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let layout = Layout::of_matrices(load)?;
    serve!(load, harness, layout, extract_diagonal, extract_diag(0, 1))
}

fn diag(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    serve!(
        load,
        harness,
        Layout::PLAIN,
        embed_diagonal,
        embed_diag(0, 1)
    )
}
