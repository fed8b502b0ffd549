//! A case's backend. Entering it moves the work to one of its threads, even when it has only one.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use bench_worker::{Case, Harness, Load, Outputs};
use tenferro_ad::{AdContext, EagerRuntime, EagerTensor};
use tenferro_cpu::CpuBackend;
/// What a direct call takes.
pub use tenferro_tensor::BackendSession as Entered;
use tenferro_tensor::{BackendSessionHost, Tensor};

pub struct Engine(pub(super) CpuBackend);

impl Engine {
    /// Each case gets its own, so that it inherits no buffers or plans from the one before.
    pub fn open(load: &Load) -> Result<Self> {
        if load.route().starts_with("default-pool-") {
            return Ok(Self(CpuBackend::try_new()?));
        }
        Ok(Self(CpuBackend::with_threads(load.threads)?))
    }

    pub fn serial() -> Result<Self> {
        Ok(Self(CpuBackend::with_threads(1)?))
    }

    pub fn is_cpu(&self) -> bool {
        true
    }

    /// The backend can have fewer threads than were asked for.
    pub fn threads(&self) -> usize {
        self.0.num_threads()
    }

    /// Makes direct calls, in one session.
    #[inline]
    pub fn enter<T: Send>(
        &mut self,
        calls: impl FnOnce(&mut dyn Entered) -> Result<T> + Send,
    ) -> Result<T> {
        self.0.with_backend_session(calls)
    }

    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    pub fn scope(&self) -> Scope {
        Scope(self.0.clone())
    }

    pub fn eager_runtime(&self, rules: Option<&AdContext>) -> Result<Arc<EagerRuntime>> {
        Ok(match rules {
            Some(rules) => EagerRuntime::with_cpu_backend_and_ad_context(self.0.clone(), rules)?,
            None => EagerRuntime::with_cpu_backend(self.0.clone())?,
        })
    }

    #[inline]
    pub fn eager<T>(
        &mut self,
        _: &Arc<EagerRuntime>,
        calls: impl FnOnce(&mut EagerSession) -> Result<T>,
    ) -> Result<T> {
        calls(&mut EagerSession)
    }

    pub fn leaf(
        &mut self,
        runtime: &Arc<EagerRuntime>,
        tensor: Tensor,
        tracked: bool,
    ) -> Result<EagerTensor> {
        Ok(if tracked {
            runtime.variable_from(tensor)?
        } else {
            runtime.constant_from(tensor)?
        })
    }
}

/// Eager calls share no session, so this holds nothing.
pub struct EagerSession;

impl EagerSession {
    /// Lets a call that needs no session still be written with one.
    #[inline]
    pub fn pass<T>(&self, result: T) -> T {
        result
    }
}

/// An execution scope, in which eager and traced calls stay on one thread.
pub struct Scope(CpuBackend);

impl Scope {
    /// The scope is entered per request. The request loop owns the pipes, so it stays outside.
    pub fn run(self, load: &Load, harness: &mut Harness, case: impl Case + Send) -> Result<()> {
        // This arm shows what entering costs, beside `eager-shared`. In a scope the two would be one.
        if (load.op.as_str(), load.route()) == ("linear", "eager") {
            return harness.run(self.0.num_threads(), case);
        }
        harness.run(self.0.num_threads(), Scoped(self.0, case))
    }
}

struct Scoped<C>(CpuBackend, C);

impl<C: Case + Send> Case for Scoped<C> {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        let Self(backend, case) = self;
        backend.with_execution_scope(|| case.time_after(warm, calls, hold))?
    }

    fn outputs(&mut self) -> Result<Outputs> {
        self.1.outputs()
    }
}

#[inline]
pub fn wait(_: &mut dyn Entered) -> Result<()> {
    Ok(())
}

#[inline]
pub fn wait_in_session(_: &mut EagerSession) -> Result<()> {
    Ok(())
}

pub fn copy_in_session(_: &mut EagerSession, tensor: &EagerTensor) -> Result<Tensor> {
    Ok(tensor.to_tensor()?)
}
