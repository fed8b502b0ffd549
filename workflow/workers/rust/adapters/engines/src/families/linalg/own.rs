use anyhow::{Context, Result};
use tenferro_cpu::CpuEngine;
use tenferro_linalg::LinalgBackend;

use crate::api::Entered;

/// Bare LU is a method of each kind of engine, and of no tensor.
#[inline]
pub fn with_backend<T>(
    e: &mut dyn Entered,
    call: impl FnOnce(&mut dyn LinalgBackend) -> Result<T>,
) -> Result<T> {
    #[cfg(feature = "cuda")]
    if let Some(card) = e
        .as_any_mut()
        .downcast_mut::<tenferro_gpu::cuda::CudaEngine>()
    {
        return call(card);
    }
    call(
        e.as_any_mut()
            .downcast_mut::<CpuEngine>()
            .context("not a CPU engine")?,
    )
}
