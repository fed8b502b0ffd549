//! tenferro 0.8 and 0.9, whose calls take an engine.

mod engine;
mod spelling;
mod traces;

pub use engine::{Engine, Entered, copy_in_session, wait, wait_in_session};
pub(crate) use spelling::{direct, eager, on_engine, traced};
pub use tenferro_ad::EagerSession;
pub(crate) use traces::extension;
pub use traces::{Extension, Program, traced_constant};

/// Those that give tensors and sessions their methods.
pub mod traits {
    pub use tenferro_einsum::prelude::*;
    pub use tenferro_fft::prelude::*;
    pub use tenferro_linalg::prelude::*;
    pub use tenferro_runtime::prelude::*;
}

/// Whether a fresh route differs from its shared route.
pub const ENTERING_COSTS: bool = false;

pub const NOTES: &[&str] = &[
    "This tenferro has no sessions: each call is handed an engine that exists already. \
    A fresh route is therefore measured as the plain call that it now is, and runs the \
    same code as its shared route.",
];
