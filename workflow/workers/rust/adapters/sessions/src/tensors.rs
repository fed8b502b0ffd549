//! Arrays to tensors and back.

use anyhow::{Result, bail};
use bench_worker::{Array, Input, Layout, Load, Outputs, with_values};
use num_complex::{Complex32, Complex64};
use tenferro_tensor::{DType, Tensor, TensorRead};

pub fn tensor(array: &Array) -> Result<Tensor> {
    let shape = array.shape.clone();
    Ok(with_values!(&array.values, |values| {
        Tensor::from_vec_col_major(shape, values.clone())?
    }))
}

pub fn input(input: &Input) -> Result<Tensor> {
    tensor(&input.dense()?)
}

pub fn inputs(load: &Load, layout: Layout) -> Result<Vec<Tensor>> {
    layout.inputs(load)?.iter().map(tensor).collect()
}

pub fn operands<const N: usize>(load: &Load) -> Result<[Tensor; N]> {
    let tensors = load.operands::<N>()?.iter().map(input);
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    Ok(tensors.try_into().expect("one tensor an operand"))
}

pub fn outputs<'a>(
    reads: impl IntoIterator<Item = TensorRead<'a>>,
    layout: Layout,
) -> Result<Outputs> {
    let output = |read| Ok(layout.output(array(read)?));
    reads.into_iter().map(output).collect()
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

pub(crate) use dot_config;
