//! The plain calls, which every family of operations shares.

use anyhow::Result;
use bench_worker::{Harness, Layout, Load, Outputs, Timed};
use tenferro_cpu::CpuBackend;
use tenferro_tensor::{BackendSession, BackendSessionHost, Tensor, TensorRead, TensorWrite};

use crate::{scopes, tensors};

pub fn read(tensor: &Tensor) -> Result<Outputs> {
    tensors::outputs([TensorRead::from_tensor(tensor)], Layout::PLAIN)
}

/// Times a call that returns a new tensor.
pub fn allocating(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut dyn BackendSession) -> Result<Tensor> + Sync,
) -> Result<()> {
    direct(load, harness, call, read)
}

/// Times a call that writes into a destination, which `reset` renews before each interval.
pub fn reusing(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    destination: Tensor,
    reset: impl Fn(&mut Tensor) -> Result<()> + Sync,
    call: impl Fn(&mut dyn BackendSession, TensorWrite) -> Result<()> + Sync,
) -> Result<()> {
    scopes::in_session(
        harness,
        scopes::backend(load)?,
        destination,
        |destination, _| reset(destination),
        |session, destination| call(session, TensorWrite::from_tensor(destination)),
        |destination, ()| tensors::outputs([TensorRead::from_tensor(destination)], layout),
    )
}

/// Times a call that begins outside any session, and pays for each one that it enters.
pub fn unentered<O>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut CpuBackend) -> Result<O>,
    read: impl Fn(&mut CpuBackend, &O) -> Result<Outputs>,
) -> Result<()> {
    let backend = scopes::backend(load)?;
    harness.run(backend.num_threads(), Timed::new(backend, call, read))
}

/// A fresh route enters a session for each call, and any other once a request.
pub fn direct<O: Send>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut dyn BackendSession) -> Result<O> + Sync,
    read: impl Fn(&O) -> Result<Outputs>,
) -> Result<()> {
    if load.route().ends_with("-fresh") {
        let call = |backend: &mut CpuBackend| backend.with_backend_session(&call);
        return unentered(load, harness, call, |_, output| read(output));
    }
    scopes::in_session(
        harness,
        scopes::backend(load)?,
        (),
        |(), _| Ok(()),
        |session, ()| call(session),
        |(), output| read(output),
    )
}
