use bench_worker::{Layout, params};

use super::Operation;
use crate::{api::traits::*, calls::method};

macro_rules! reduction {
    ($operation:literal, $name:ident) => {
        ($operation, |load, harness| {
            let axis = load.params::<params::Reduce>()?.axis;
            let axes = axis.as_ref().map(std::slice::from_ref);
            method!(Layout::PLAIN, |x| x.$name(axes)).time(load, harness)
        })
    };
}

pub const OPERATIONS: &[Operation] = &[
    reduction!("max", reduce_max),
    reduction!("min", reduce_min),
    reduction!("prod", reduce_prod),
    reduction!("sum", reduce_sum),
];
