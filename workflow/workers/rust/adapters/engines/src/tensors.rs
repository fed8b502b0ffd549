//! Arrays to tensors and back.

use anyhow::{Context, Result, bail};
use bench_worker::{Array, Input, Load, Outputs, with_values};
use num_complex::{Complex32, Complex64};
use tenferro_tensor::{DType, DotGeneralConfig, Tensor, TensorRead, TensorScalar, TypedTensorView};

pub fn tensor(array: &Array) -> Result<Tensor> {
    let shape = array.shape.clone();
    Ok(with_values!(&array.values, |values| {
        Tensor::from_vec_col_major(shape, values.clone())?
    }))
}

pub fn input(input: &Input) -> Result<Tensor> {
    tensor(&input.dense()?)
}

/// How a case's arrays lie in tenferro, which is column-major.
#[derive(Clone, Copy)]
pub enum Layout {
    /// So many leading axes are batch axes, and tenferro has those last.
    BatchLast(usize),
    /// Every axis is reversed, which gives the memory of a row-major array.
    Reversed,
}

impl Layout {
    pub const PLAIN: Self = Self::BatchLast(0);

    /// For a case whose first input is a batch of matrices.
    pub fn of_matrices(load: &Load) -> Result<Self> {
        let first = load.inputs().first().context("no inputs")?.dense()?;
        Ok(Self::BatchLast(first.shape.len().saturating_sub(2)))
    }

    pub fn inputs(self, load: &Load) -> Result<Vec<Array>> {
        let inward = |input: &Input| Ok(self.moved(input.dense()?, <[usize]>::rotate_left));
        load.inputs().iter().map(inward).collect()
    }

    pub fn tensors(self, load: &Load) -> Result<Vec<Tensor>> {
        self.inputs(load)?.iter().map(tensor).collect()
    }

    pub fn outputs<'a>(self, reads: impl IntoIterator<Item = TensorRead<'a>>) -> Result<Outputs> {
        let outward = |read| Ok(self.moved(array(read)?, <[usize]>::rotate_right));
        reads.into_iter().map(outward).collect()
    }

    fn moved(self, array: Array, rotate: fn(&mut [usize], usize)) -> Array {
        let mut axes = (0..array.shape.len()).collect::<Vec<_>>();
        match self {
            // A loss has no axes, batch axes included.
            Self::BatchLast(batch) => rotate(&mut axes, batch.min(array.shape.len())),
            Self::Reversed => axes.reverse(),
        }
        array.permuted(&axes)
    }

    /// The product of two batches of matrices.
    pub fn matmul(self) -> DotGeneralConfig {
        let batch = match self {
            Self::BatchLast(batch) => (2..2 + batch).collect(),
            Self::Reversed => Vec::new(),
        };
        DotGeneralConfig {
            lhs_contracting_dims: [1].as_slice().into(),
            rhs_contracting_dims: [0].as_slice().into(),
            lhs_batch_dims: batch.as_slice().into(),
            rhs_batch_dims: batch.as_slice().into(),
        }
    }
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
