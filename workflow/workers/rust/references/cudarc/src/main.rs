use std::sync::Arc;

use anyhow::{Result, ensure};
use bench_worker::{
    Array, Cuda, Device, Element, Harness, Hello, Load, Outputs, Timed, Values, unsupported,
};
use cudarc::driver::{CudaContext, CudaStream, DeviceRepr, ValidAsZeroBits, sys};
use reference_shared::hello;

const CUDA: Cuda = Cuda {
    probe: || stream().map(drop),
    tf32: None,
    out_of_memory: &["CUDA_ERROR_OUT_OF_MEMORY"],
};

/// The thread that calls the driver.
const THREADS: usize = 1;

fn main() -> Result<()> {
    let hello = Hello {
        routes: &["pageable", "pinned"],
        default_route: "pageable",
        cuda: Some(CUDA),
        ..hello("cudarc", &[])
    };
    bench_worker::serve(hello, transfer)
}

fn stream() -> Result<Arc<CudaStream>> {
    // SAFETY: the driver's initialisers ask nothing of the program that loads it.
    ensure!(
        unsafe { sys::is_culib_present() },
        "no NVIDIA driver (libcuda) was found"
    );
    let context = CudaContext::new(0)?;
    // SAFETY: every buffer is used on this one stream. Tracking would add events to each copy.
    unsafe { context.disable_event_tracking() };
    Ok(context.new_stream()?)
}

fn transfer(load: &Load, harness: &mut Harness) -> Result<()> {
    let ("upload" | "download") = load.op.as_str() else {
        return unsupported("cudarc is a reference for upload and download alone");
    };
    if load.device != Device::Cuda {
        return unsupported("cudarc copies only to and from a card");
    }
    load.no_params()?;
    let [input] = load.operands()?;
    let Array { shape, values, .. } = input.dense()?;
    match values {
        Values::F32(values) => time(load, harness, &shape, values),
        Values::F64(values) => time(load, harness, &shape, values),
        Values::I64(values) => time(load, harness, &shape, values),
        _ => unsupported("this reference copies f32, f64 and i64"),
    }
}

fn time<T: Element + DeviceRepr + ValidAsZeroBits>(
    load: &Load,
    harness: &mut Harness,
    shape: &[usize],
    mut values: Vec<T>,
) -> Result<()> {
    let (stream, mut locked) = (stream()?, None);
    // A plain slice either way, since cudarc would record an event for each copy of a pinned one.
    let host = match load.route() {
        "pageable" => values.as_mut_slice(),
        "pinned" => {
            // SAFETY: it is written before it is read. With no flags it is not write-combined,
            // which is cudarc's default and makes it slow for the host to read.
            let memory = unsafe { stream.context().alloc_pinned_with_flags(values.len(), 0)? };
            let host = locked.insert(memory).as_mut_slice()?;
            host.copy_from_slice(&values);
            host
        }
        _ => return load.unknown_route(),
    };
    let (card, wait) = (stream.clone_htod(host)?, || Ok(stream.synchronize()?));
    wait()?;
    let output = |values: &[T], device| {
        let mut array = Array::new(shape, values);
        array.facts.device = device;
        Ok(Outputs::from_iter([array]))
    };

    if load.op == "upload" {
        let poison = vec![T::POISON; host.len()];
        let case = Timed::new(
            card,
            |card| Ok(stream.memcpy_htod(host, card)?),
            |card, ()| {
                let values = stream.clone_dtoh(card)?;
                wait()?;
                output(&values, Device::Cuda)
            },
        );
        let case = case.reset(|card, _| {
            stream.memcpy_htod(&poison, card)?;
            wait()
        });
        harness.run(THREADS, case.wait(|_| wait()))
    } else {
        let case = Timed::new(
            host,
            |host| Ok(stream.memcpy_dtoh(&card, *host)?),
            |host, ()| output(host, Device::Cpu),
        );
        let case = case.reset(|host, _| {
            host.fill(T::POISON);
            Ok(())
        });
        harness.run(THREADS, case.wait(|_| wait()))
    }
}
