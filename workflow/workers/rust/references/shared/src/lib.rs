//! What the references share. Most are one kernel, for one operation, and have no routes.

pub mod linear;
pub mod permutation;

use anyhow::Result;
use bench_worker::{Harness, Hello, Load, unsupported};

pub fn hello(library: &'static str, notes: &'static [&'static str]) -> Hello {
    Hello {
        library,
        version: env!("BENCH_LIBRARY_VERSION"),
        build: env!("BENCH_BUILD"),
        provider: library,
        routes: &[],
        default_route: "",
        views: false,
        cuda: None,
        notes,
    }
}

/// Serves the operation `op`, and refuses every other.
pub fn serve(
    hello: Hello,
    op: &str,
    run: impl Fn(&Load, &mut Harness) -> Result<()>,
) -> Result<()> {
    let library = hello.library;
    bench_worker::serve(hello, |load, harness| {
        if load.op != op {
            return unsupported(format!("{library} is a reference for {op} alone"));
        }
        if !load.route().is_empty() {
            return load.unknown_route();
        }
        run(load, harness)
    })
}
