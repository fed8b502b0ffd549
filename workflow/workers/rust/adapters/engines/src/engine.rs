//! A case's engine, on whichever device the case names.

use anyhow::{Result, ensure};
use bench_worker::{Device, Load, unsupported};
use tenferro_cpu::{CpuEngine, Pool};
use tenferro_runtime::{EngineRegistration, ExecutionEngine};
use tenferro_tensor::{Tensor, TensorRead};

/// In a build without `cuda` this has one variant, so that choosing and waiting cost nothing.
#[allow(clippy::large_enum_variant, reason = "a case has only one")]
pub enum Engine {
    Cpu(CpuEngine),
    #[cfg(feature = "cuda")]
    Cuda(tenferro_gpu::cuda::CudaEngine),
}

impl Engine {
    /// Each case gets its own, so that it inherits no buffers, plans or kernels from the one before.
    pub fn open(load: &Load) -> Result<Self> {
        match (load.device, load.threads) {
            (Device::Cpu, 1) => Ok(Self::Cpu(CpuEngine::serial())),
            (Device::Cpu, threads) => {
                let engine = CpuEngine::new(Pool::builder().threads(threads).build()?);
                ensure!(engine.has_team(), "the engine fell back to one thread");
                Ok(Self::Cpu(engine))
            }
            #[cfg(feature = "cuda")]
            (Device::Cuda, _) => Ok(Self::Cuda(crate::cuda::open()?)),
            (other, _) => unsupported(format!("device {other:?}")),
        }
    }

    /// As tenferro's calls take it.
    #[inline]
    pub fn get(&mut self) -> &mut dyn ExecutionEngine {
        match self {
            Self::Cpu(engine) => engine,
            #[cfg(feature = "cuda")]
            Self::Cuda(engine) => engine,
        }
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// For a route that measures a `part` which only the CPU's engine has.
    pub fn cpu(&mut self, part: &str) -> Result<&mut CpuEngine> {
        match self.get().as_any_mut().downcast_mut() {
            Some(engine) => Ok(engine),
            None => unsupported(format!("only tenferro's CPU engine has {part}")),
        }
    }

    /// On the host.
    pub fn threads(&self) -> usize {
        match self {
            Self::Cpu(engine) => engine.num_threads(),
            #[cfg(feature = "cuda")]
            Self::Cuda(_) => 1,
        }
    }

    pub fn registration(&self) -> Result<EngineRegistration> {
        Ok(match self {
            Self::Cpu(engine) => tenferro_cpu::runtime_engine_registration(engine)?,
            #[cfg(feature = "cuda")]
            Self::Cuda(engine) => tenferro_gpu::cuda::cuda_runtime_engine_registration(engine)?,
        })
    }

    /// Returns once all that was queued has finished.
    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            #[cfg(feature = "cuda")]
            Self::Cuda(engine) => Ok(engine.synchronize()?),
        }
    }

    /// Moves a host tensor to the device, outside the clock. It has arrived when this returns.
    pub fn place(&mut self, tensor: Tensor) -> Result<Tensor> {
        if self.is_cpu() {
            return Ok(tensor);
        }
        let placed = self
            .get()
            .upload_host_tensor(TensorRead::from_tensor(&tensor))?;
        self.wait()?;
        Ok(placed)
    }

    /// Makes something that a case needs beforehand. On the CPU that is done by another engine
    /// than the timed one; a card's tensors can be read only by the engine that made them.
    pub fn aside<T>(&mut self, make: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.is_cpu() {
            return make(&mut Self::Cpu(CpuEngine::serial()));
        }
        let made = make(self)?;
        self.wait()?;
        Ok(made)
    }
}
