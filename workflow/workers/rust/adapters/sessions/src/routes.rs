//! The plain calls, which every family of operations shares.

use anyhow::Result;
use bench_worker::{Array, Harness, Layout, Load, Outputs, Timed, with_values};
use tenferro_cpu::CpuBackend;
use tenferro_tensor::{BackendSession, BackendSessionHost, Tensor, TensorRead};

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

/// As [`allocating`], for an operation on batches of matrices that has several results.
pub fn on_matrices<const N: usize>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut dyn BackendSession, &[Tensor]) -> Result<[Tensor; N]> + Sync,
) -> Result<()> {
    let layout = Layout::of_matrices(load)?;
    let inputs = tensors::inputs(load, layout)?;
    direct(
        load,
        harness,
        |session| call(session, &inputs),
        |outputs| tensors::outputs(outputs.iter().map(TensorRead::from_tensor), layout),
    )
}

/// Times a call that overwrites a destination, which is `poison` again before each interval.
pub fn reusing(
    load: &Load,
    harness: &mut Harness,
    poison: &Array,
    call: impl Fn(&mut dyn BackendSession, &mut Tensor) -> Result<()> + Sync,
) -> Result<()> {
    let (backend, destination) = (scopes::backend(load.threads)?, tensors::tensor(poison)?);
    let reset = |destination: &mut Tensor, _| {
        with_values!(&poison.values, |values| {
            destination.as_slice_mut()?.copy_from_slice(values)
        });
        Ok(())
    };
    scopes::in_session(
        harness,
        backend,
        destination,
        reset,
        call,
        |destination, ()| read(destination),
    )
}

/// Times a call that begins outside any session, and pays for each one that it enters.
pub fn unentered<O>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&mut CpuBackend) -> Result<O>,
    read: impl Fn(&mut CpuBackend, &O) -> Result<Outputs>,
) -> Result<()> {
    let backend = scopes::backend(load.threads)?;
    harness.run(backend.num_threads(), Timed::new(backend, call, read))
}

/// A fresh route enters a session for each call, and any other once a request.
fn direct<O: Send>(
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
        scopes::backend(load.threads)?,
        (),
        |(), _| Ok(()),
        |session, ()| call(session),
        |(), output| read(output),
    )
}
