//! Opening the card, and waiting for it.

use anyhow::{Result, ensure};
use bench_worker::Cuda;
use tenferro_gpu::cuda::{CudaDeviceId, CudaEngine, cudarc, raw::with_cuda_engine};
use tenferro_runtime::ExecutionEngine;

pub const CUDA: Cuda = Cuda {
    probe: || open().map(drop),
    // Products ask cuTENSOR for CUTENSOR_COMPUTE_DESC_32F, and no cuBLAS math mode is ever set.
    tf32: Some(false),
    out_of_memory: &["out of device memory", "CUDA_ERROR_OUT_OF_MEMORY"],
};

pub fn open() -> Result<CudaEngine> {
    // SAFETY: the driver's initialisers ask nothing of the program that loads it.
    let driver = unsafe { cudarc::driver::sys::is_culib_present() };
    ensure!(driver, "no NVIDIA driver (libcuda) was found");
    Ok(CudaEngine::open(CudaDeviceId::from_ordinal(0))?)
}

/// Waits for an engine of any kind, such as the one that an eager session lends.
pub fn wait(engine: &mut dyn tenferro_tensor::Engine) -> Result<()> {
    Ok(with_cuda_engine(engine, CudaEngine::synchronize).unwrap_or(Ok(()))?)
}
