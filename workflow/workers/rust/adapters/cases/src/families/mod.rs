//! The list of families. Each has the name of its module of references in the harness.
//!
//! The harness empties a family that does not compile, so nothing else may use what is in one.

mod derivatives;
mod dnn;
mod einsum;
mod elementwise;
mod fft;
mod indexing;
mod into;
mod linalg;
mod loops;
mod memory;
mod network;
mod neural;
mod operators;
mod permutation;
mod products;
mod reduction;
mod structure;
mod views;

use anyhow::Result;
use bench_worker::{Harness, Load, unsupported};

pub const ROUTES: &[&str] = &[
    "alloc-fill-per-callback",
    "alloc-zero-per-callback",
    "alloc-zero-within-callback",
    "borrowed-cold",
    "borrowed-fresh",
    "borrowed-into-shared",
    "borrowed-shared",
    "compiled-repeat",
    "compiled-setup",
    "concrete-fresh",
    "concrete-shared",
    "copy-into",
    "default-pool-fresh",
    "default-pool-shared",
    "dot-general-into-shared",
    "dot-general-shared",
    "eager",
    "eager-ad",
    "eager-composed",
    "eager-counted",
    "eager-gather-prebuilt",
    "eager-no-ad",
    "eager-shared",
    "executor",
    "first-call",
    "host-zero-upload",
    "portable-loop",
    "prepared-into-repeat",
    "prepared-repeat",
    "prepared-setup",
    "second-call",
    "to-contiguous",
    "trace",
    "transpose",
];

type Operation = (&'static str, fn(&Load, &mut Harness) -> Result<()>);

const FAMILIES: &[&[Operation]] = &[
    derivatives::OPERATIONS,
    dnn::OPERATIONS,
    einsum::OPERATIONS,
    elementwise::OPERATIONS,
    fft::OPERATIONS,
    indexing::OPERATIONS,
    into::OPERATIONS,
    linalg::OPERATIONS,
    loops::OPERATIONS,
    memory::OPERATIONS,
    network::OPERATIONS,
    neural::OPERATIONS,
    operators::OPERATIONS,
    permutation::OPERATIONS,
    products::OPERATIONS,
    reduction::OPERATIONS,
    structure::OPERATIONS,
    views::OPERATIONS,
];

pub fn load(load: &Load, harness: &mut Harness) -> Result<()> {
    let mut operations = FAMILIES.iter().copied().flatten();
    match operations.find(|(name, _)| *name == load.op) {
        Some((_, serve)) => serve(load, harness),
        None => unsupported(format!("operation {}", load.op)),
    }
}
