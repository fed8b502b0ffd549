//! A library that computes, since a wait on the clock has no fixed count of instructions.

use std::hint::black_box;

#[inline(never)]
pub fn steps(count: u64) -> u64 {
    (0..count).fold(1, |state, step| black_box(state * 3 % 1009 + step))
}

#[inline(always)]
fn prepare() -> u64 {
    // More of prepare.
    steps(100)
}

pub fn work() -> u64 {
    // More of work.
    prepare() + steps(2000)
}
