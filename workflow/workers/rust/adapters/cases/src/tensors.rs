//! Arrays to tensors and back.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use bench_worker::{Array, Device, Input, Layout, Load, Outputs, with_values};

use crate::{
    api::{self, Engine, Entered},
    tenferro::tensor::{AllocationId, Tensor, TensorRead, TensorScalar, TypedTensorView},
};

/// How an operation's arrays differ between tenferro and the protocol.
#[derive(Clone, Copy)]
pub struct Convention {
    pub layout: Layout,
    /// Reshapes the inputs, which have tenferro's axes by then. It runs before the clock.
    pub reshape: fn(&mut [Array]),
    /// Turns tenferro's results, still with its axes, into the protocol's. It runs after the clock.
    pub convert: fn(Vec<Array>) -> Vec<Array>,
}

impl Convention {
    pub fn inputs(self, load: &Load) -> Result<Vec<Array>> {
        let mut inputs = self.layout.inputs(load)?;
        (self.reshape)(&mut inputs);
        Ok(inputs)
    }
}

impl From<Layout> for Convention {
    fn from(layout: Layout) -> Self {
        Self {
            layout,
            reshape: |_| (),
            convert: |results| results,
        }
    }
}

/// For an operation whose output is its result's memory.
pub const FLAT: Convention = Convention {
    layout: Layout::PLAIN,
    reshape: |_| (),
    convert: |mut results| {
        for result in &mut results {
            result.shape = vec![result.shape.iter().product()];
        }
        results
    },
};

/// Evaluates the body with the name bound to the typed view inside a `TensorView`.
macro_rules! with_view {
    ($view:expr, |$name:ident| $body:expr) => {
        match $view {
            $crate::tenferro::tensor::TensorView::F32($name) => $body,
            $crate::tenferro::tensor::TensorView::F64($name) => $body,
            $crate::tenferro::tensor::TensorView::C32($name) => $body,
            $crate::tenferro::tensor::TensorView::C64($name) => $body,
            $crate::tenferro::tensor::TensorView::I64($name) => $body,
            $crate::tenferro::tensor::TensorView::Bool($name) => $body,
            other => anyhow::bail!("the protocol has no dtype {:?}", other.dtype()),
        }
    };
}

/// Evaluates the body with the name standing for a dtype's Rust type.
macro_rules! with_scalar {
    ($dtype:expr, |$name:ident| $body:expr) => {
        $crate::tensors::with_scalar!($dtype, $name, $body;
            F32 f32, F64 f64, C32 num_complex::Complex32, C64 num_complex::Complex64, I64 i64, Bool bool)
    };
    ($dtype:expr, $name:ident, $body:expr; $($variant:ident $type:ty),+) => {
        match $dtype {
            $($crate::tenferro::tensor::DType::$variant => {
                type $name = $type;
                $body
            })+
            other => anyhow::bail!("the protocol has no dtype {other:?}"),
        }
    };
}

pub fn on_host(array: Array) -> Result<Tensor> {
    Ok(with_values!(array.values, |values| {
        Tensor::from_vec_col_major(array.shape, values)?
    }))
}

/// On the engine's device.
pub fn tensor(engine: &mut Engine, array: Array) -> Result<Tensor> {
    let tensor = on_host(array)?;
    if engine.is_cpu() {
        return Ok(tensor);
    }
    engine.enter(|e| upload(e, &tensor))
}

/// Outside the clock. The copy has arrived when this returns.
pub fn upload(e: &mut dyn Entered, tensor: &Tensor) -> Result<Tensor> {
    let copy = e.upload_host_tensor(TensorRead::from_tensor(tensor))?;
    api::wait(e)?;
    Ok(copy)
}

pub fn reads(tensors: &[Tensor]) -> impl Iterator<Item = TensorRead<'_>> {
    tensors.iter().map(TensorRead::from_tensor)
}

pub fn input(engine: &mut Engine, input: &Input) -> Result<Tensor> {
    tensor(engine, input.dense()?)
}

pub fn inputs(
    engine: &mut Engine,
    load: &Load,
    convention: impl Into<Convention>,
) -> Result<Vec<Tensor>> {
    let arrays = convention.into().inputs(load)?.into_iter();
    arrays.map(|array| tensor(engine, array)).collect()
}

pub fn operands<const N: usize>(engine: &mut Engine, load: &Load) -> Result<[Tensor; N]> {
    let tensors = load.operands::<N>()?.iter().map(|each| input(engine, each));
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    Ok(tensors.try_into().expect("one tensor an operand"))
}

/// Memory on the engine's device, and how a view walks it.
pub struct Strided {
    memory: Tensor,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

impl Strided {
    /// Takes what [`Input::view`] returns.
    pub fn new(engine: &mut Engine, (buffer, strides): (Array, Vec<usize>)) -> Result<Self> {
        let length = with_values!(&buffer.values, |values| values.len());
        Ok(Self {
            memory: tensor(engine, Array::from_values(&[length], buffer.values))?,
            shape: buffer.shape,
            strides: strides.into_iter().map(|n| n as isize).collect(),
        })
    }

    pub fn view(&self) -> Result<TensorRead<'_>> {
        let (shape, strides) = (self.shape.clone(), self.strides.clone());
        with_scalar!(self.memory.dtype(), |T| {
            let view = if self.memory.is_backend_buffer() {
                let memory = self.memory.as_typed::<T>().context("the dtype changed")?;
                memory.backend_region_view(shape, strides, 0)?
            } else {
                TypedTensorView::from_slice(shape, strides, 0, self.memory.as_slice::<T>()?)?
            };
            Ok(TensorRead::from_view(T::tensor_view(view)))
        })
    }
}

pub fn outputs<'a>(
    engine: &mut Engine,
    reads: impl IntoIterator<Item = TensorRead<'a>>,
    convention: impl Into<Convention>,
) -> Result<Outputs> {
    let Convention {
        layout, convert, ..
    } = convention.into();
    let arrays = reads.into_iter().map(|read| array(engine, read));
    let results = convert(arrays.collect::<Result<_>>()?);
    Ok(results.into_iter().map(|x| layout.output(x)).collect())
}

/// Fails unless the tensor is dense, so that a lazy view cannot pass for a result.
pub fn array(engine: &mut Engine, tensor: TensorRead) -> Result<Array> {
    tensor.assert_col_major_contiguous()?;
    fetch(engine, tensor, |on_host| {
        with_view!(on_host.tensor_view(), |view| Ok(Array::new(
            view.shape(),
            view.as_slice()?
        )))
    })
}

/// Reads a tensor on the host. The array names the device that the tensor's own storage is on.
pub fn fetch(
    engine: &mut Engine,
    tensor: TensorRead,
    read: impl FnOnce(TensorRead) -> Result<Array>,
) -> Result<Array> {
    match tensor.backend_family() {
        None => read(tensor),
        Some("cuda") => {
            let copy = engine.enter(|e| Ok(e.download_to_host(tensor)?))?;
            let mut array = read(TensorRead::from_tensor(&copy))?;
            array.facts.device = Device::Cuda;
            Ok(array)
        }
        Some(other) => bail!("the protocol has no device {other}"),
    }
}

/// Whether the buffers under two tensors overlap.
pub fn share_memory(first: TensorRead, second: TensorRead) -> Result<bool> {
    if first.backend_family().or(second.backend_family()).is_some() {
        return Ok(allocation(first)? == allocation(second)?);
    }
    let (first, second) = (addresses(first)?, addresses(second)?);
    Ok(first.start < second.end && second.start < first.end)
}

/// None on the host.
fn allocation(tensor: TensorRead) -> Result<Option<AllocationId>> {
    with_view!(tensor.tensor_view(), |view| Ok(view.allocation_id()))
}

/// The addresses of the whole buffer under a tensor on the host.
pub fn addresses(tensor: TensorRead) -> Result<Range<usize>> {
    with_view!(tensor.tensor_view(), |view| {
        let Range { start, end } = view.host_storage()?.as_ptr_range();
        Ok(start.addr()..end.addr())
    })
}

/// tenferro's form of a `DotAxes`. As a macro, it can break only the families that use it.
macro_rules! dot_config {
    ($axes:expr) => {{
        let bench_worker::DotAxes { contracted, batch } = $axes;
        $crate::tenferro::tensor::DotGeneralConfig {
            lhs_contracting_dims: contracted[0].as_slice().into(),
            rhs_contracting_dims: contracted[1].as_slice().into(),
            lhs_batch_dims: batch[0].as_slice().into(),
            rhs_batch_dims: batch[1].as_slice().into(),
        }
    }};
}

pub(crate) use {dot_config, with_scalar, with_view};
