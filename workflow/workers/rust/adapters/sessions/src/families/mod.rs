//! The list of families. Each has the name of its module of references in the harness.
//!
//! This file is no part of any row's key, so it must hold nothing that is timed.
//!
//! The harness empties a family that does not compile, so nothing else may use what is in one.

mod derivatives;
mod einsum;
mod elementwise;
mod indexing;
mod linalg;
mod network;
mod products;
mod reduction;

use anyhow::Result;
use bench_worker::{Harness, Load, unsupported};

/// With the FFT's `executor`, so that its cases reach [`load`] and get the true reason.
pub const ROUTES: &[&str] = &[
    "borrowed-fresh",
    "borrowed-shared",
    "compiled-repeat",
    "compiled-setup",
    "concrete-fresh",
    "concrete-shared",
    "dot-general-into-shared",
    "eager",
    "eager-ad",
    "eager-no-ad",
    "executor",
    "prepared-into-repeat",
    "prepared-repeat",
    "prepared-setup",
    "trace",
];

type Operation = (&'static str, fn(&Load, &mut Harness) -> Result<()>);

const FAMILIES: &[&[Operation]] = &[
    derivatives::OPERATIONS,
    einsum::OPERATIONS,
    elementwise::OPERATIONS,
    indexing::OPERATIONS,
    linalg::OPERATIONS,
    network::OPERATIONS,
    products::OPERATIONS,
    reduction::OPERATIONS,
];

pub fn load(load: &Load, harness: &mut Harness) -> Result<()> {
    let mut operations = FAMILIES.iter().copied().flatten();
    match operations.find(|(name, _)| *name == load.op) {
        Some((_, serve)) => serve(load, harness),
        None => unsupported(format!("the sessions adapter does not cover {}", load.op)),
    }
}
