//! The views that borrow their input, as the other libraries' do. Those of `TensorValue` consume
//! it, so that each call would need a new input, at a cost far beyond the call's own.

use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_tensor::{StridedSliceSpec, TensorRead, TensorView};

use super::{time, typed};

pub fn reshape<'a>(x: &TensorView<'a>, shape: &[usize]) -> Result<TensorView<'a>> {
    typed!(x.reshape_view(shape))
}

pub fn slice<'a>(x: &TensorView<'a>, slices: &[StridedSliceSpec]) -> Result<TensorView<'a>> {
    typed!(x.slice_view(slices))
}

pub fn time_broadcast(
    load: &Load,
    harness: &mut Harness,
    shape: &[usize],
    axes: &[usize],
) -> Result<()> {
    time(load, harness, Layout::PLAIN, &|x| {
        let read = TensorRead::from_view(x.clone());
        Ok(read.broadcast_in_dim_view(shape, axes)?.tensor_view())
    })
}
