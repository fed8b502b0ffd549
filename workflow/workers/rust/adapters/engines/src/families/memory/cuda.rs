//! The callback that a card gives to extensions.

use anyhow::{Context, Result};
use tenferro_gpu::cuda::raw::{Session, with_cuda_engine};
use tenferro_tensor::Tensor;

use super::{Inside, Zeros};
use crate::{api::Engine, tensors::with_scalar};

pub fn callback<T>(engine: &mut Engine, body: impl FnOnce(&dyn Inside) -> Result<T>) -> Result<T> {
    let entered = with_cuda_engine(engine.get(), |card| {
        card.with_raw("zeros", |session| Ok(body(session)))
    });
    entered.context("not a CUDA engine")??
}

impl Inside for Session<'_> {
    fn allocate(&self, zeros: &Zeros) -> Result<Tensor> {
        with_scalar!(zeros.dtype, |T| {
            Ok(Tensor::from_typed(self.alloc_output::<T>(&[zeros.size])?))
        })
    }

    fn wait(&self) -> Result<()> {
        Ok(self.synchronize()?)
    }
}
