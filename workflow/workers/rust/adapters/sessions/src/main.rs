//! The worker for tenferro releases whose calls take a session of a `CpuBackend`.

mod eager;
mod families;
mod forms;
mod routes;
mod scopes;
mod tensors;
mod traces;

use anyhow::Result;
use bench_worker::{Counting, Hello};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const HELLO: Hello = Hello {
    library: "tenferro",
    version: env!("BENCH_LIBRARY_VERSION"),
    build: env!("BENCH_BUILD"),
    provider: env!("BENCH_FEATURES"),
    routes: families::ROUTES,
    default_route: "concrete-shared",
    views: true,
    cuda: None,
    notes: &[
        "This tenferro has sessions, and entering one moves the work to another thread. A fresh \
        route pays for that in each call. Other direct calls share a session, and eager and \
        traced calls an execution scope, which is entered before the clock. Only a projection's \
        per-call arm has no such scope.",
    ],
};

fn main() -> Result<()> {
    bench_worker::serve(HELLO, families::load)
}
