//! A case's engine, on whichever device the case names.

use std::sync::Arc;

use anyhow::{Result, ensure};
use bench_worker::{Case, Device, Harness, Load, unsupported};
use tenferro_ad::{AdContext, EagerRuntime, EagerSession, EagerTensor};
use tenferro_cpu::{CpuEngine, Pool};
/// What a direct call takes.
pub use tenferro_runtime::ExecutionEngine as Entered;
use tenferro_tensor::Tensor;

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
            // By default, the pool takes one thread per CPU that the process may use.
            (Device::Cpu, _) if load.route().starts_with("default-pool-") => {
                Ok(Self::Cpu(CpuEngine::new(Pool::builder().build()?)))
            }
            (Device::Cpu, 1) => Self::serial(),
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

    pub fn serial() -> Result<Self> {
        Ok(Self::Cpu(CpuEngine::serial()))
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// On the host.
    pub fn threads(&self) -> usize {
        match self {
            Self::Cpu(engine) => engine.num_threads(),
            #[cfg(feature = "cuda")]
            Self::Cuda(_) => 1,
        }
    }

    #[inline]
    pub fn get(&mut self) -> &mut dyn Entered {
        match self {
            Self::Cpu(engine) => engine,
            #[cfg(feature = "cuda")]
            Self::Cuda(engine) => engine,
        }
    }

    /// Makes direct calls.
    #[inline]
    pub fn enter<T>(&mut self, calls: impl FnOnce(&mut dyn Entered) -> Result<T>) -> Result<T> {
        calls(self.get())
    }

    /// Returns once all that was queued has finished.
    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        wait(self.get())
    }

    pub fn scope(&self) -> Scope {
        Scope(self.threads())
    }

    pub fn eager_runtime(&self, rules: Option<&AdContext>) -> Result<Arc<EagerRuntime>> {
        Ok(rules.map_or_else(EagerRuntime::new, EagerRuntime::with_ad_context)?)
    }

    /// Makes eager calls, in one session.
    #[inline]
    pub fn eager<T: Send>(
        &mut self,
        runtime: &Arc<EagerRuntime>,
        calls: impl FnOnce(&mut EagerSession) -> Result<T>,
    ) -> Result<T> {
        runtime.with_eager_session(self.get(), calls)
    }

    pub fn leaf(
        &mut self,
        runtime: &Arc<EagerRuntime>,
        tensor: Tensor,
        tracked: bool,
    ) -> Result<EagerTensor> {
        // A leaf keeps a copy of its tensor, which on a card only a session can make.
        let leaf = match (self.is_cpu(), tracked) {
            (true, true) => runtime.variable_from(tensor),
            (true, false) => runtime.constant_from(tensor),
            (false, true) => runtime.with_eager_session(self.get(), |s| s.variable_from(tensor)),
            (false, false) => runtime.with_eager_session(self.get(), |s| s.constant_from(tensor)),
        }?;
        self.wait()?;
        Ok(leaf)
    }
}

/// What eager and traced calls run in. Here they need nothing, so it has only the thread count.
pub struct Scope(usize);

impl Scope {
    pub fn run(self, _: &Load, harness: &mut Harness, case: impl Case) -> Result<()> {
        harness.run(self.0, case)
    }
}

#[inline]
pub fn wait(_engine: &mut dyn Entered) -> Result<()> {
    #[cfg(feature = "cuda")]
    crate::cuda::wait(_engine)?;
    Ok(())
}

#[inline]
pub fn wait_in_session(_session: &mut EagerSession) -> Result<()> {
    #[cfg(feature = "cuda")]
    crate::cuda::wait(_session.backend_session())?;
    Ok(())
}

pub fn copy_in_session(session: &mut EagerSession, tensor: &EagerTensor) -> Result<Tensor> {
    Ok(tensor.to_tensor(session.backend_session())?)
}
