//! The `params` of the operations in docs/protocol.md, for [`crate::Load::params`].

use std::num::NonZeroUsize;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub length: NonZeroUsize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Einsum {
    pub subscripts: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    pub subscripts: String,
    pub path: Vec<(usize, usize)>,
}

/// Of a loss and of each of its derivatives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loss {
    pub sum_of: Summed,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Summed {
    Eigh,
    Lu,
    Matmul,
    Qr,
    Solve,
    SvdS,
}
