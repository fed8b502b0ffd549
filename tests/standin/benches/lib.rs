//! A library whose calls last as long as they are told to, on any host.

use std::time::{Duration, Instant};

const COST_US: u64 = 10;

pub fn spin(microseconds: u64) {
    let end = Instant::now() + Duration::from_micros(microseconds);
    while Instant::now() < end {}
}

pub fn work() {
    spin(COST_US);
}
