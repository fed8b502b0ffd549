use anyhow::{Context, Result};
use tenferro_cpu::with_cpu_exec_session;
use tenferro_linalg::LinalgBackend;

use crate::api::Entered;

/// Bare LU is offered only by the backend under a session.
#[inline]
pub fn with_backend<T>(
    e: &mut dyn Entered,
    call: impl FnOnce(&mut dyn LinalgBackend) -> Result<T>,
) -> Result<T> {
    with_cpu_exec_session(e, |backend| call(backend)).context("not a CPU session")?
}
