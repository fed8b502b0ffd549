//! The worker for tenferro releases whose calls take an engine.

mod calls;
#[cfg(feature = "cuda")]
mod cuda;
mod eager;
mod engine;
mod families;
#[cfg(feature = "_plain")]
mod plain;
mod routes;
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
    #[cfg(feature = "cuda")]
    cuda: Some(cuda::CUDA),
    #[cfg(not(feature = "cuda"))]
    cuda: None,
    notes: &[
        "This tenferro has no sessions: each call is handed an engine that exists already. \
        A fresh route is therefore measured as the plain call that it now is, and runs the \
        same code as its shared route.",
    ],
};

fn main() -> Result<()> {
    #[cfg(feature = "_plain")]
    if let arguments @ [_, ..] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        return plain::main(arguments);
    }
    bench_worker::serve(HELLO, families::load)
}
