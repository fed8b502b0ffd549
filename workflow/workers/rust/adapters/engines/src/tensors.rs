//! Arrays to tensors and back.

use anyhow::{Result, bail};
use bench_worker::{Array, Input, Load, with_values};
use num_complex::{Complex32, Complex64};
use tenferro_tensor::{DType, Tensor, TensorRead, TensorScalar, TypedTensorView};

pub fn tensor(array: &Array) -> Result<Tensor> {
    let shape = array.shape.clone();
    Ok(with_values!(&array.values, |values| {
        Tensor::from_vec_col_major(shape, values.clone())?
    }))
}

pub fn input(input: &Input) -> Result<Tensor> {
    tensor(&input.dense()?)
}

pub fn operands<const N: usize>(load: &Load) -> Result<[Tensor; N]> {
    let tensors = load.operands::<N>()?.iter().map(input);
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    Ok(tensors.try_into().expect("one tensor an operand"))
}

/// A view of what [`Input::view`] gave.
pub fn view((buffer, strides): &(Array, Vec<usize>)) -> Result<TensorRead<'_>> {
    let strides = strides.iter().map(|&n| n as isize).collect::<Vec<_>>();
    let view = with_values!(&buffer.values, |values| {
        TensorScalar::tensor_view(TypedTensorView::from_slice(
            &buffer.shape,
            strides,
            0,
            values,
        )?)
    });
    Ok(TensorRead::from_view(view))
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
        other => bail!("an output has dtype {other:?}"),
    })
}
