//! tenferro 0.7, whose direct calls take a session of a `CpuBackend`.

mod engine;
mod lacks;
mod spelling;
mod traces;

pub use engine::{EagerSession, Engine, Entered, copy_in_session, wait, wait_in_session};
pub(crate) use spelling::{direct, eager, on_engine, traced};
pub use spelling::{every_axis_unless, scalar_like};
pub(crate) use traces::extension;
pub use traces::{Extension, Program, traced_constant};

/// Those that give tensors their methods.
pub mod traits {
    pub use tenferro_einsum::prelude::*;
    pub use tenferro_fft::prelude::*;
    pub use tenferro_linalg::prelude::*;
    pub use tenferro_runtime::prelude::*;

    pub use super::lacks::{Lacking, LackingDirectly};
}

/// Whether a fresh route differs from its shared route.
pub const ENTERING_COSTS: bool = true;

pub const NOTES: &[&str] = &[
    "This tenferro has sessions, and entering one moves the work to another thread. A fresh \
    route pays for that in each call. Other direct calls share a session, and eager and \
    traced calls an execution scope, which is entered before the clock. Only a projection's \
    per-call arm has no such scope.",
];
