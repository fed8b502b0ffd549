//! On the CPU a transfer is a copy, and there is no callback to enter.

#[cfg(feature = "cuda")]
mod cuda;

use std::time::Duration;

use anyhow::{Result, ensure};
use bench_worker::{Case, Clock, Harness, Load, Mode, Outputs, params, unsupported};

use super::Operation;
use crate::{
    api::{Engine, Entered},
    calls, routes,
    tenferro::tensor::{DType, Tensor, TensorRead},
    tensors::{self, with_scalar},
};

pub const OPERATIONS: &[Operation] =
    &[("download", download), ("upload", upload), ("zeros", zeros)];

fn upload(load: &Load, harness: &mut Harness) -> Result<()> {
    let [values] = load.operands()?;
    let source = tensors::on_host(values.dense()?)?;
    let engine = Engine::open(load)?;
    transfer(load, harness, engine, &source, |e, source| {
        e.upload_host_tensor(source)
    })
}

fn download(load: &Load, harness: &mut Harness) -> Result<()> {
    let mut engine = Engine::open(load)?;
    let [source] = tensors::operands(&mut engine, load)?;
    transfer(load, harness, engine, &source, |e, source| {
        e.download_to_host(source)
    })
}

fn transfer(
    load: &Load,
    harness: &mut Harness,
    engine: Engine,
    source: &Tensor,
    call: impl Fn(&mut dyn Entered, TensorRead) -> crate::tenferro::tensor::Result<Tensor> + Sync,
) -> Result<()> {
    load.no_params()?;
    calls::only_direct(load)?;
    routes::direct(
        engine,
        load,
        harness,
        |e| Ok(call(e, TensorRead::from_tensor(source))?),
        |engine, copy| {
            let [copy, source] = [copy, source].map(TensorRead::from_tensor);
            let mut array = tensors::array(engine, copy.clone())?;
            array.facts.aliases_input = tensors::share_memory(copy, source)?;
            Ok(Outputs::from_iter([array]))
        },
    )
}

fn zeros(load: &Load, harness: &mut Harness) -> Result<()> {
    let (params::Zeros { size }, [like]) = (load.params()?, load.operands()?);
    let mut like = like.dense()?;
    like.shape = vec![size];
    let mut engine = Engine::open(load)?;
    // Memory that is new from the system is zero already, and would pass without being zeroed.
    let dirty = tensors::tensor(&mut engine, like.poisoned())?;
    let zeros = Zeros {
        dtype: dirty.dtype(),
        size,
    };
    drop(dirty);
    match load.route() {
        "alloc-zero-within-callback" => {
            let case = Within {
                engine,
                zeros,
                clock: Clock::default(),
            };
            harness.run(case.engine.threads(), case)
        }
        "alloc-zero-per-callback" => routes::unentered(
            engine,
            harness,
            |engine| callback(engine, |inside| inside.allocate(&zeros)),
            routes::read,
        ),
        "host-zero-upload" => routes::allocating(engine, load, harness, |e| {
            let on_host = Host.allocate(&zeros)?;
            Ok(e.upload_host_tensor(TensorRead::from_tensor(&on_host))?)
        }),
        "alloc-fill-per-callback" => {
            unsupported("tenferro has no fill call: its device memory is always allocated zeroed")
        }
        _ => load.unknown_route(),
    }
}

struct Zeros {
    dtype: DType,
    size: usize,
}

/// What can be done inside the callback that tenferro gives to extensions.
trait Inside {
    fn allocate(&self, zeros: &Zeros) -> Result<Tensor>;

    fn wait(&self) -> Result<()>;
}

fn callback<T>(_engine: &mut Engine, body: impl FnOnce(&dyn Inside) -> Result<T>) -> Result<T> {
    #[cfg(feature = "cuda")]
    if !_engine.is_cpu() {
        return cuda::callback(_engine, body);
    }
    body(&Host)
}

struct Host;

impl Inside for Host {
    fn allocate(&self, zeros: &Zeros) -> Result<Tensor> {
        with_scalar!(zeros.dtype, |T| {
            Ok(Tensor::from_vec_col_major(
                [zeros.size],
                vec![T::default(); zeros.size],
            )?)
        })
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

/// Enters the callback once per interval, before the clock.
struct Within {
    engine: Engine,
    zeros: Zeros,
    clock: Clock<Tensor>,
}

impl Case for Within {
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        ensure!(hold > 0, "hold must be at least 1");
        let interval = |done: usize| {
            callback(&mut self.engine, |mut inside| {
                self.clock.time(
                    hold.min(calls - done),
                    hold,
                    &mut inside,
                    |_, _| Ok(()),
                    |inside| inside.allocate(&self.zeros),
                    |inside| inside.wait(),
                )
            })
        };
        (0..calls).step_by(hold).map(interval).sum()
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.clock.mode = mode;
        Ok(())
    }

    fn outputs(&mut self) -> Result<Outputs> {
        routes::read(&mut self.engine, self.clock.last()?)
    }
}
