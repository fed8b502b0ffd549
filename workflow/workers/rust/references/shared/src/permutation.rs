//! `permute`: a vector in, and the column-major memory of its permuted view out.

use std::mem::MaybeUninit;

use anyhow::Result;
use bench_worker::{Array, Element, Harness, Load, Timed, Values};

pub fn source(load: &Load) -> Result<Values> {
    let [memory] = load.operands()?;
    Ok(memory.dense()?.values)
}

/// A new vector that only `fill` writes. To zero it first would be a second pass inside the clock.
///
/// # Safety
///
/// If `fill` succeeds, it must have written every element.
pub unsafe fn filled<T>(
    length: usize,
    fill: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
) -> Result<Vec<T>> {
    let mut memory = Vec::with_capacity(length);
    fill(&mut memory.spare_capacity_mut()[..length])?;
    // SAFETY: the caller's promise.
    unsafe { memory.set_len(length) };
    Ok(memory)
}

/// Times `copy`, which allocates what it returns.
pub fn run<T: Element>(
    harness: &mut Harness,
    threads: usize,
    mut copy: impl FnMut() -> Result<Vec<T>>,
) -> Result<()> {
    let read = |_: &mut (), memory: &Vec<T>| {
        Ok([Array::new(&[memory.len()], memory)].into_iter().collect())
    };
    harness.run(threads, Timed::new((), |_| copy(), read))
}
