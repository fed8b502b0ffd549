use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_fft::{
    EagerSessionFftExt, FftExecutor, FftNorm::Backward, TensorFftExt, TensorReadFftExt,
    TracedTensorFftExt,
};
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{
    eager,
    engine::Engine,
    routes, tensors,
    traces::{self, Extension, extension},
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
            if load.route() == "eager" {
                load.operands::<1>()?;
                return eager::forward(load, harness, Layout::PLAIN, &|session, x| {
                    Ok([session.$name(&x[0], None, -1, Backward)?])
                });
            }
            let mut engine = Engine::open(load)?;
            let [input] = tensors::operands(&mut engine, load)?;
            match load.route() {
                "executor" => {
                    let mut executor = FftExecutor::default();
                    routes::allocating(engine, harness, |engine| {
                        Ok(executor.$name(&input, None, -1, Backward, engine)?)
                    })
                }
                "concrete-fresh" | "concrete-shared" => {
                    routes::allocating(engine, harness, |engine| {
                        Ok(input.$name(None, -1, Backward, engine)?)
                    })
                }
                "borrowed-fresh" | "borrowed-shared" => {
                    let read = TensorRead::from_tensor(&input);
                    routes::allocating(engine, harness, |engine| {
                        Ok(read.$on_read(None, -1, Backward, engine)?)
                    })
                }
                "trace" => {
                    traces::of_tensors(engine, load, harness, Layout::PLAIN, EXTENSIONS, &|x| {
                        Ok(vec![x[0].$name(None, -1, Backward)?])
                    })
                }
                _ => load.unknown_route(),
            }
        }
    };
}

transform!(fft, fft_read);
transform!(ifft, ifft_read);
transform!(irfft, irfft_read);
transform!(rfft, rfft_read);
