//! Arrays to tensors and back.

use std::ops::Range;

use anyhow::{Result, bail};
use bench_worker::{Array, Element, Input, Layout, Load, Outputs, with_values};
use num_complex::{Complex32, Complex64};
use tenferro_tensor::{DType, Tensor, TensorRead, TensorScalar, TypedTensorView};

/// How tenferro's operands and results differ from the protocol's.
#[derive(Clone, Copy)]
pub struct Convention {
    pub layout: Layout,
    /// Runs after the clock, on results that still have tenferro's axes.
    pub amend: fn(&mut Vec<Array>) -> Result<()>,
}

impl From<Layout> for Convention {
    fn from(layout: Layout) -> Self {
        let amend = |_: &mut _| Ok(());
        Self { layout, amend }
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
            other => anyhow::bail!("a view has dtype {:?}", other.dtype()),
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

pub fn operands<const N: usize>(load: &Load, layout: Layout) -> Result<[Tensor; N]> {
    load.operands::<N>()?;
    let tensors = inputs(load, layout)?;
    Ok(tensors.try_into().expect("one tensor an operand"))
}

/// A view of what [`Input::view`] gave.
pub fn view((buffer, strides): &(Array, Vec<usize>)) -> Result<TensorRead<'_>> {
    strided(buffer, &buffer.shape, strides)
}

/// Any view of an array's memory.
pub fn strided<'a>(
    memory: &'a Array,
    shape: &[usize],
    strides: &[usize],
) -> Result<TensorRead<'a>> {
    let strides = strides.iter().map(|&n| n as isize).collect::<Vec<_>>();
    with_values!(&memory.values, |values| {
        let view = TypedTensorView::from_slice(shape, strides, 0, values)?;
        Ok(TensorRead::from_view(TensorScalar::tensor_view(view)))
    })
}

pub fn outputs<'a>(
    reads: impl IntoIterator<Item = TensorRead<'a>>,
    convention: impl Into<Convention>,
) -> Result<Outputs> {
    let Convention { layout, amend } = convention.into();
    let mut arrays = reads.into_iter().map(array).collect::<Result<_>>()?;
    amend(&mut arrays)?;
    Ok(arrays.into_iter().map(|each| layout.output(each)).collect())
}

/// The output of an operation whose result is a copy's memory.
pub fn flat(copy: &Tensor) -> Result<Outputs> {
    let Array { shape, values, .. } = array(TensorRead::from_tensor(copy))?;
    let flat = Array::from_values(&[shape.iter().product()], values);
    Ok(Outputs::from_iter([flat]))
}

/// Fails unless the tensor is dense, so that a lazy view cannot pass for a result.
pub fn array(tensor: TensorRead) -> Result<Array> {
    tensor.assert_col_major_contiguous()?;
    let shape = tensor.shape();
    Ok(match tensor.dtype() {
        DType::F32 => Array::new(shape, tensor.as_slice::<f32>()?),
        DType::F64 => Array::new(shape, tensor.as_slice::<f64>()?),
        DType::C32 => Array::new(shape, tensor.as_slice::<Complex32>()?),
        DType::C64 => Array::new(shape, tensor.as_slice::<Complex64>()?),
        DType::I64 => Array::new(shape, tensor.as_slice::<i64>()?),
        DType::Bool => Array::new(shape, tensor.as_slice::<bool>()?),
        // Pivots. The protocol has one width of integer.
        DType::I32 => {
            let wide = tensor.as_slice::<i32>()?.iter().map(|&n| i64::from(n));
            Array::from_vec(shape, wide.collect())
        }
        other => bail!("an output has dtype {other:?}"),
    })
}

/// The addresses of the whole buffer under a tensor.
pub fn memory(tensor: TensorRead) -> Result<Range<usize>> {
    with_view!(tensor.tensor_view(), |view| Ok(addresses(
        view.host_storage()?
    )))
}

pub fn addresses<T>(values: &[T]) -> Range<usize> {
    let Range { start, end } = values.as_ptr_range();
    start.addr()..end.addr()
}

pub fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

/// A tensor to be overwritten.
pub fn destination(shape: &[usize], dtype: DType) -> Result<Tensor> {
    fn of<T: Element>(shape: &[usize]) -> Array {
        Array::from_vec(shape, vec![T::POISON; shape.iter().product()])
    }
    tensor(match dtype {
        DType::F32 => of::<f32>(shape),
        DType::F64 => of::<f64>(shape),
        DType::C32 => of::<Complex32>(shape),
        DType::C64 => of::<Complex64>(shape),
        DType::I64 => of::<i64>(shape),
        other => bail!("a destination of dtype {other:?} cannot be poisoned"),
    })
}

/// Fills a destination with values that fail the check.
pub fn poison(tensor: &mut Tensor) -> Result<()> {
    match tensor.dtype() {
        DType::F32 => tensor.as_slice_mut()?.fill(f32::POISON),
        DType::F64 => tensor.as_slice_mut()?.fill(f64::POISON),
        DType::C32 => tensor.as_slice_mut()?.fill(Complex32::POISON),
        DType::C64 => tensor.as_slice_mut()?.fill(Complex64::POISON),
        DType::I64 => tensor.as_slice_mut()?.fill(i64::POISON),
        other => bail!("a destination of dtype {other:?} cannot be poisoned"),
    }
    Ok(())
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
