//! Arrays to tensors and back.

use std::ops::Range;

use anyhow::Result;
use bench_worker::{Array, Input, Layout, Load, Outputs, with_values};
use tenferro_tensor::{Tensor, TensorRead, TensorScalar, TypedTensorView};

/// How an operation's arrays differ between tenferro and the protocol.
#[derive(Clone, Copy)]
pub struct Convention {
    pub layout: Layout,
    /// Turns tenferro's results, still with its axes, into the protocol's. It runs after the clock.
    pub convert: fn(Vec<Array>) -> Vec<Array>,
}

impl From<Layout> for Convention {
    fn from(layout: Layout) -> Self {
        let convert = |results| results;
        Self { layout, convert }
    }
}

/// Evaluates the body with the name bound to the typed view inside a `TensorView`.
macro_rules! with_view {
    ($view:expr, |$name:ident| $body:expr) => {
        match $view {
            tenferro_tensor::TensorView::F32($name) => $body,
            tenferro_tensor::TensorView::F64($name) => $body,
            tenferro_tensor::TensorView::C32($name) => $body,
            tenferro_tensor::TensorView::C64($name) => $body,
            tenferro_tensor::TensorView::I64($name) => $body,
            tenferro_tensor::TensorView::Bool($name) => $body,
            other => anyhow::bail!("the protocol has no dtype {:?}", other.dtype()),
        }
    };
}

pub fn tensor(array: Array) -> Result<Tensor> {
    Ok(with_values!(array.values, |values| {
        Tensor::from_vec_col_major(array.shape, values)?
    }))
}

pub fn input(input: &Input) -> Result<Tensor> {
    tensor(input.dense()?)
}

pub fn inputs(load: &Load, layout: Layout) -> Result<Vec<Tensor>> {
    layout.inputs(load)?.into_iter().map(tensor).collect()
}

/// A view of what [`Input::view`] gave.
pub fn view((buffer, strides): &(Array, Vec<usize>)) -> Result<TensorRead<'_>> {
    let strides = strides.iter().map(|&n| n as isize).collect::<Vec<_>>();
    with_values!(&buffer.values, |values| {
        let view = TypedTensorView::from_slice(&buffer.shape, strides, 0, values)?;
        Ok(TensorRead::from_view(TensorScalar::tensor_view(view)))
    })
}

pub fn operands<const N: usize>(load: &Load) -> Result<[Tensor; N]> {
    let tensors = load.operands::<N>()?.iter().map(input);
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    Ok(tensors.try_into().expect("one tensor an operand"))
}

pub fn outputs<'a>(
    reads: impl IntoIterator<Item = TensorRead<'a>>,
    convention: impl Into<Convention>,
) -> Result<Outputs> {
    let Convention { layout, convert } = convention.into();
    let results = convert(reads.into_iter().map(array).collect::<Result<_>>()?);
    Ok(results.into_iter().map(|x| layout.output(x)).collect())
}

/// Fails unless the tensor is dense, so that a lazy view cannot pass for a result.
pub fn array(tensor: TensorRead) -> Result<Array> {
    tensor.assert_col_major_contiguous()?;
    with_view!(tensor.tensor_view(), |view| Ok(Array::new(
        view.shape(),
        view.as_slice()?
    )))
}

/// Whether the buffers under two tensors overlap.
pub fn share_memory(first: TensorRead, second: TensorRead) -> Result<bool> {
    let (first, second) = (addresses(first)?, addresses(second)?);
    Ok(first.start < second.end && second.start < first.end)
}

fn addresses(tensor: TensorRead) -> Result<Range<usize>> {
    with_view!(tensor.tensor_view(), |view| {
        let Range { start, end } = view.host_storage()?.as_ptr_range();
        Ok(start.addr()..end.addr())
    })
}

/// tenferro's form of a `DotAxes`. As a macro, it can break only the families that use it.
macro_rules! dot_config {
    ($axes:expr) => {{
        let bench_worker::DotAxes { contracted, batch } = $axes;
        tenferro_tensor::DotGeneralConfig {
            lhs_contracting_dims: contracted[0].as_slice().into(),
            rhs_contracting_dims: contracted[1].as_slice().into(),
            lhs_batch_dims: batch[0].as_slice().into(),
            rhs_batch_dims: batch[1].as_slice().into(),
        }
    }};
}

pub(crate) use {dot_config, with_view};
