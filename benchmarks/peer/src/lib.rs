//! Ordinary work of a few kinds: arithmetic, branches, allocation and hashing.

use std::collections::HashMap;

pub fn numbers(count: usize) -> Vec<u64> {
    let next = |state: &u64| Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
    std::iter::successors(Some(7), next).take(count).collect()
}

pub fn checksum(values: &[u64]) -> u64 {
    let mix = |sum: u64, value: &u64| (sum ^ value).wrapping_mul(0x100_0000_01b3);
    values.iter().fold(0, mix)
}

pub fn sorted(mut values: Vec<u64>) -> Vec<u64> {
    values.sort_unstable();
    values
}

pub fn accumulate(values: &mut [u64]) {
    for at in 1..values.len() {
        values[at] = values[at].wrapping_mul(values[at - 1] | 1);
    }
}

pub fn words(values: &[u64]) -> Vec<String> {
    values.iter().map(u64::to_string).collect()
}

pub fn histogram(values: &[u64]) -> HashMap<u64, u32> {
    let mut counts = HashMap::new();
    for value in values {
        *counts.entry(value >> 58).or_default() += 1;
    }
    counts
}
