use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_cpu::CpuBackend;
use tenferro_fft::{
    EagerTensorFftExt, FftExecutor, FftNorm::Backward, TensorFftExt, TensorReadFftExt,
    TracedTensorFftExt,
};
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{
    forms::{Forms, method},
    routes, scopes, tensors,
    traces::Extension,
};

pub const OPERATIONS: &[Operation] = &[
    ("fft", fft),
    ("ifft", ifft),
    ("irfft", irfft),
    ("rfft", rfft),
];

const EXTENSIONS: &[Extension] = &[tenferro_fft::extension_module::<CpuBackend>];

/// A transform along the last axis. The routes have methods of one name, on unrelated types.
macro_rules! transform {
    ($name:ident, $on_read:ident) => {
        fn $name(load: &Load, harness: &mut Harness) -> Result<()> {
            load.no_params()?;
            match load.route() {
                "executor" => {
                    let [input] = tensors::operands(load, Layout::PLAIN)?;
                    scopes::in_session(
                        harness,
                        scopes::backend(load)?,
                        FftExecutor::default(),
                        |_, _| Ok(()),
                        |s, executor| Ok(executor.$name(&input, None, -1, Backward, s)?),
                        |_, output| routes::read(output),
                    )
                }
                "borrowed-fresh" | "borrowed-shared" => {
                    let [input] = tensors::operands(load, Layout::PLAIN)?;
                    let read = TensorRead::from_tensor(&input);
                    routes::allocating(load, harness, |session| {
                        Ok(read.$on_read(None, -1, Backward, session)?)
                    })
                }
                _ => {
                    let forms = Forms::new(1, Layout::PLAIN).extensions(EXTENSIONS);
                    method!(forms, |x| $name(None, -1, Backward)).serve(load, harness)
                }
            }
        }
    };
}

transform!(fft, fft_read);
transform!(ifft, ifft_read);
transform!(irfft, irfft_read);
transform!(rfft, rfft_read);
