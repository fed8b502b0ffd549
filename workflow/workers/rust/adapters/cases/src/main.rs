//! tenferro's worker. Every case is written once, here. The module `api`, and the module `own` of a
//! few families, come from one generation of tenferro's API. docs/adapters.md says what they hold.

mod api;
mod calls;
#[cfg(feature = "cuda")]
mod cuda;
mod eager;
mod families;
#[cfg(feature = "_plain")]
mod plain;
mod routes;
mod tenferro;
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
    notes: api::NOTES,
};

fn main() -> Result<()> {
    #[cfg(feature = "_plain")]
    if let arguments @ [_, ..] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        return plain::main(arguments);
    }
    bench_worker::serve(HELLO, families::load)
}
