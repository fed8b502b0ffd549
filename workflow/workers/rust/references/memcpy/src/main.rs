use std::hint::black_box;

use anyhow::{Context, Result};
use bench_worker::{Harness, Load, params::Permute, unsupported, with_values};
use reference_shared::{hello, permutation, serve};

const NOTES: &[&str] = &["memcpy copies on one thread, whatever the thread count."];

fn main() -> Result<()> {
    serve(hello("memcpy", NOTES), "permute", permute)
}

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let Permute {
        shape,
        axes,
        strides,
    } = load.params()?;
    if !axes.is_sorted() || strides.is_some_and(|given| given != permutation::col_major(&shape)) {
        return unsupported("memcpy cannot reorder elements");
    }
    let length: usize = shape.iter().product();
    with_values!(permutation::source(load)?, |memory| {
        let source = memory.get(..length).context("the view leaves its memory")?;
        permutation::run(harness, load.threads, || Ok(black_box(source).to_vec()))
    })
}
