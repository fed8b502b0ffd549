use anyhow::Result;
use bench_worker::{Harness, Layout, Load};

use super::Operation;
use crate::{
    api::{Engine, Extension, direct, extension, traits::*},
    calls::method,
    routes,
    tenferro::{
        fft::{FftExecutor, FftNorm::Backward},
        tensor::TensorRead,
    },
    tensors,
};

pub const OPERATIONS: &[Operation] = &[
    ("fft", fft),
    ("ifft", ifft),
    ("irfft", irfft),
    ("rfft", rfft),
];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_fft)];

/// A transform along the last axis. The routes have methods of one name, on unrelated types.
macro_rules! transform {
    ($name:ident, $on_read:ident) => {
        fn $name(load: &Load, harness: &mut Harness) -> Result<()> {
            load.no_params()?;
            let ("executor" | "borrowed-fresh" | "borrowed-shared") = load.route() else {
                let calls = method!(Layout::PLAIN, |x| x.$name(None, -1, Backward));
                return calls.extensions(EXTENSIONS).time(load, harness);
            };
            let mut engine = Engine::open(load)?;
            let [input] = tensors::operands(&mut engine, load)?;
            if load.route() == "executor" {
                let mut executor = FftExecutor::default();
                return routes::allocating(engine, load, harness, |e| {
                    Ok(direct!(e, executor.$name(&input, None, -1, Backward))?)
                });
            }
            let read = TensorRead::from_tensor(&input);
            routes::allocating(engine, load, harness, |e| {
                Ok(direct!(e, read.$on_read(None, -1, Backward))?)
            })
        }
    };
}

transform!(fft, fft_read);
transform!(ifft, ifft_read);
transform!(irfft, irfft_read);
transform!(rfft, rfft_read);
