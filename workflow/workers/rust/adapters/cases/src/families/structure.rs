use anyhow::Result;
use bench_worker::{
    Harness, Layout, Load,
    params::{self, Dtype},
};

use super::Operation;
use crate::{
    api::traits::*,
    calls::{entry, method},
    tenferro::tensor::DType,
};

const PLAIN: Layout = Layout::PLAIN;

pub const OPERATIONS: &[Operation] = &[
    ("astype", astype),
    ("broadcast_to", broadcast_to),
    entry!("diag", PLAIN, |x| x.embed_diag(0, 1)),
    ("diagonal", diagonal),
    ("reshape", reshape),
    entry!("transpose", PLAIN, |x| x.transpose(&[1, 0])),
    entry!("tril", PLAIN, |x| x.tril(0)),
    entry!("triu", PLAIN, |x| x.triu(0)),
];

fn astype(load: &Load, harness: &mut Harness) -> Result<()> {
    let dtype = match load.params::<params::Cast>()?.dtype {
        Dtype::F32 => DType::F32,
        Dtype::F64 => DType::F64,
        Dtype::C32 => DType::C32,
        Dtype::C64 => DType::C64,
        Dtype::I64 => DType::I64,
        Dtype::Bool => DType::Bool,
    };
    method!(PLAIN, |x| x.cast(dtype)).time(load, harness)
}

fn broadcast_to(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.shape;
    let axes = (0..shape.len()).collect::<Vec<_>>();
    method!(PLAIN, |x| x.broadcast_in_dim(&shape, &axes)).time(load, harness)
}

fn diagonal(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    method!(Layout::of_matrices(load)?, |x| x.extract_diag(0, 1)).time(load, harness)
}

fn reshape(load: &Load, harness: &mut Harness) -> Result<()> {
    let shape = load.params::<params::Shape>()?.reversed();
    method!(Layout::Reversed, |x| x.reshape(shape.as_slice())).time(load, harness)
}
