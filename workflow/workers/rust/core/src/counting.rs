//! Counts of what each step of a call asks of the allocator.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::region::{self, allocator, allocator::Counting};

/// What one step allocated, on every thread. To grow a block counts as allocating its new size.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Allocated {
    pub step: &'static str,
    pub count: usize,
    pub bytes: usize,
}

impl Counting {
    pub fn step<T>(step: &'static str, call: impl FnOnce() -> Result<T>) -> Result<(T, Allocated)> {
        ensure!(
            allocator::is_installed(),
            "the counting allocator is not installed"
        );
        let (result, counts) = allocator::count(|| region::within(call));
        let (count, bytes) = (counts.count, counts.bytes);
        Ok((result?, Allocated { step, count, bytes }))
    }
}
