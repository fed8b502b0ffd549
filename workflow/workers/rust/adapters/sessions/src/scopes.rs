//! The backend, and cases that enter it once a request, before the clock.
//!
//! Entering moves the work to one of the backend's threads, even when it has only one. The
//! request loop stays outside, since it owns the pipes.

use std::time::Duration;

use anyhow::Result;
use bench_worker::{Case, Clock, Harness, Load, Outputs};
use tenferro_cpu::CpuBackend;
use tenferro_tensor::{BackendSession, BackendSessionHost};

/// Each case gets its own backend, so that it inherits no buffers or plans from the one before.
/// It can have fewer threads than were asked for, so report its own count.
pub fn backend(load: &Load) -> Result<CpuBackend> {
    if load.route().starts_with("default-pool-") {
        return Ok(CpuBackend::try_new()?);
    }
    Ok(CpuBackend::with_threads(load.threads)?)
}

/// Makes something that a case needs beforehand, on a backend that is not the timed one.
pub fn aside<T: Send>(make: impl FnOnce(&mut dyn BackendSession) -> Result<T> + Send) -> Result<T> {
    CpuBackend::with_threads(1)?.with_backend_session(make)
}

/// Serves eager or traced calls, which enter sessions themselves, in one execution scope.
/// Their runtime must have been made from `backend`.
pub fn in_execution_scope(
    harness: &mut Harness,
    backend: &CpuBackend,
    case: impl Case + Send,
) -> Result<()> {
    harness.run(backend.num_threads(), Scoped { backend, case })
}

/// Serves direct calls in one session. `reset` and `read` are as for `Timed`.
pub fn in_session<S: Send, O: Send>(
    harness: &mut Harness,
    backend: CpuBackend,
    state: S,
    reset: impl Fn(&mut S, usize) -> Result<()> + Sync,
    call: impl Fn(&mut dyn BackendSession, &mut S) -> Result<O> + Sync,
    read: impl Fn(&S, &O) -> Result<Outputs>,
) -> Result<()> {
    let (threads, clock) = (backend.num_threads(), Clock::default());
    harness.run(
        threads,
        Shared {
            backend,
            clock,
            state,
            reset,
            call,
            read,
        },
    )
}

struct Scoped<'a, C> {
    backend: &'a CpuBackend,
    case: C,
}

impl<C: Case + Send> Case for Scoped<'_, C> {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        self.backend
            .with_execution_scope(|| self.case.time_after(warm, calls, hold))?
    }

    fn outputs(&mut self) -> Result<Outputs> {
        self.case.outputs()
    }
}

struct Shared<S, O, Reset, Call, Read> {
    backend: CpuBackend,
    clock: Clock<O>,
    state: S,
    reset: Reset,
    call: Call,
    read: Read,
}

impl<S: Send, O: Send, Reset, Call, Read> Case for Shared<S, O, Reset, Call, Read>
where
    Reset: Fn(&mut S, usize) -> Result<()> + Sync,
    Call: Fn(&mut dyn BackendSession, &mut S) -> Result<O> + Sync,
    Read: Fn(&S, &O) -> Result<Outputs>,
{
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        self.backend.with_backend_session(|session| {
            let mut time = |calls| {
                let call = |state: &mut S| (self.call)(session, state);
                self.clock
                    .time(calls, hold, &mut self.state, &self.reset, call, |_| Ok(()))
            };
            time(warm)?;
            time(calls)
        })
    }

    fn outputs(&mut self) -> Result<Outputs> {
        (self.read)(&self.state, self.clock.last()?)
    }
}
