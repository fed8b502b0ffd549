use std::time::{Duration, Instant};

const SLOWDOWN: u64 = 0;
const OTHER_SLOWDOWNS: &[(usize, u64)] = &[];

/// By the clock, so that a busy machine does not change what a call takes.
fn spend(ns: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_nanos(ns) {}
}

#[inline(never)]
pub fn add(lhs: &[f64], rhs: &[f64]) -> Vec<f64> {
    let others = OTHER_SLOWDOWNS.iter().filter(|each| each.0 == lhs.len());
    let own = if lhs.len() == 8 { SLOWDOWN } else { 0 };
    spend(50_000 + 500 * others.fold(own, |sum, each| sum + each.1));
    lhs.iter().zip(rhs).map(|(x, y)| x + y).collect()
}

pub fn sum(values: &[f64]) -> f64 {
    spend(50_000);
    values.iter().sum()
}
