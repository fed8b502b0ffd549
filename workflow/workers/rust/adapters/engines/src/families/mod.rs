//! The list of families. Each has the name of its module of references in the harness.
//!
//! This file is no part of any row's key, so it must hold nothing that is timed.

mod einsum;
mod elementwise;
mod indexing;
mod linalg;
mod reduction;

use anyhow::Result;
use bench_worker::{Harness, Load, unsupported};

pub const ROUTES: &[&str] = &[
    "borrowed-fresh",
    "borrowed-shared",
    "compiled-repeat",
    "compiled-setup",
    "concrete-fresh",
    "concrete-shared",
    "dot-general-into-shared",
    "eager-ad",
    "eager-no-ad",
    "prepared-into-repeat",
    "prepared-repeat",
    "prepared-setup",
];

type Operation = (&'static str, fn(&Load, &mut Harness) -> Result<()>);

const FAMILIES: &[&[Operation]] = &[
    einsum::OPERATIONS,
    elementwise::OPERATIONS,
    indexing::OPERATIONS,
    linalg::OPERATIONS,
    reduction::OPERATIONS,
];

pub fn load(load: &Load, harness: &mut Harness) -> Result<()> {
    let mut operations = FAMILIES.iter().copied().flatten();
    match operations.find(|(name, _)| *name == load.op) {
        Some((_, serve)) => serve(load, harness),
        None => unsupported(format!("operation {}", load.op)),
    }
}
