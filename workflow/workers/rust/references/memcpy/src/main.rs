use std::hint::black_box;

use anyhow::Result;
use bench_worker::{Harness, Load, params::Permute, unsupported, with_values};
use reference_shared::{hello, permutation, serve};

const NOTES: &[&str] = &["memcpy copies on one thread, whatever the thread count."];

fn main() -> Result<()> {
    serve(hello("memcpy", NOTES), "permute", permute)
}

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let pattern: Permute = load.params()?;
    with_values!(permutation::source(load)?, |memory| {
        if !(pattern.axes.is_sorted() && pattern.is_dense(memory.len())?) {
            return unsupported("memcpy cannot reorder elements");
        }
        permutation::run(harness, load.threads, || Ok(black_box(&memory).to_vec()))
    })
}
