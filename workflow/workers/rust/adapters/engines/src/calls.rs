//! An operation's direct, eager and traced forms, of which a case's route picks one.

use anyhow::{Context, Result};
use bench_worker::{Array, Harness, Load, unsupported};
use tenferro_ad::{EagerSession, EagerTensor};
use tenferro_runtime::{ExecutionEngine, TracedTensor};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    eager,
    engine::Engine,
    routes,
    tensors::{self, Convention},
    traces::{self, Extension},
};

type Direct<'a, const N: usize> =
    dyn Fn(&mut dyn ExecutionEngine, &[Tensor]) -> Result<[Tensor; N]> + 'a;
type Traced<'a, const N: usize> = dyn Fn(&[TracedTensor]) -> Result<[TracedTensor; N]> + 'a;

/// Of an operation with N results. A form that is left out is one that tenferro lacks.
///
/// The forms are boxed, so that all operations share a few timing loops at the cost of one
/// indirect call.
pub struct Calls<'a, const N: usize> {
    convention: Convention,
    extensions: &'a [Extension],
    direct: Option<Box<Direct<'a, N>>>,
    eager: Option<Box<eager::Call<'a, N>>>,
    traced: Option<Box<Traced<'a, N>>>,
}

impl<'a, const N: usize> Calls<'a, N> {
    pub fn new(convention: impl Into<Convention>) -> Self {
        Self {
            convention: convention.into(),
            extensions: &[],
            direct: None,
            eager: None,
            traced: None,
        }
    }

    pub fn direct(
        mut self,
        call: impl Fn(&mut dyn ExecutionEngine, &[Tensor]) -> Result<[Tensor; N]> + 'a,
    ) -> Self {
        self.direct = Some(Box::new(call));
        self
    }

    pub fn eager(
        mut self,
        call: impl Fn(&mut EagerSession, &[EagerTensor]) -> Result<[EagerTensor; N]> + 'a,
    ) -> Self {
        self.eager = Some(Box::new(call));
        self
    }

    pub fn traced(
        mut self,
        call: impl Fn(&[TracedTensor]) -> Result<[TracedTensor; N]> + 'a,
    ) -> Self {
        self.traced = Some(Box::new(call));
        self
    }

    /// What the traced form's graph needs.
    pub fn extensions(mut self, extensions: &'a [Extension]) -> Self {
        self.extensions = extensions;
        self
    }

    pub fn time(&self, load: &Load, harness: &mut Harness) -> Result<()> {
        let convention = self.convention;
        match (
            load.route_and_variant(),
            &self.direct,
            &self.eager,
            &self.traced,
        ) {
            (("concrete-fresh" | "concrete-shared", variant), Some(call), ..) => {
                let mut engine = Engine::open(load)?;
                let _alive = other_buffers(&mut engine, load, variant)?;
                let inputs = tensors::inputs(&mut engine, load, convention.layout)?;
                routes::direct(
                    engine,
                    harness,
                    |engine| call(engine.get(), &inputs),
                    |engine, results| {
                        let reads = results.iter().map(TensorRead::from_tensor);
                        tensors::outputs(engine, reads, convention)
                    },
                )
            }
            (("eager" | "eager-no-ad" | "eager-ad", None), _, Some(call), _) => {
                eager::forward(load, harness, convention, &**call)
            }
            (("eager-shared", None), _, Some(call), _) => {
                let inputs = convention.layout.inputs(load)?;
                eager::shared(load, harness, convention, inputs, &**call)
            }
            (("trace", None), .., Some(call)) => {
                let traced = |x: &[TracedTensor]| Ok(call(x)?.into());
                let engine = Engine::open(load)?;
                traces::of_tensors(engine, load, harness, convention, self.extensions, &traced)
            }
            _ => lacking(load),
        }
    }
}

/// What the variant `buffers-N` keeps alive beside the operands.
fn other_buffers(engine: &mut Engine, load: &Load, variant: Option<&str>) -> Result<Vec<Tensor>> {
    let count = match variant.map(|variant| variant.strip_prefix("buffers-").map(str::parse)) {
        None => 0,
        Some(Some(Ok(count))) => count,
        Some(_) => return load.unknown_route(),
    };
    let buffer = |_| tensors::tensor(engine, Array::new(&[32], &[1.0_f64; 32]));
    (0..count).map(buffer).collect()
}

/// The answer for a route that an operation has not taken.
pub fn lacking(load: &Load) -> Result<()> {
    let form = match load.route() {
        "concrete-fresh" | "concrete-shared" => "direct",
        "eager" | "eager-no-ad" | "eager-ad" | "eager-shared" => "eager",
        "trace" => "traced",
        _ => return load.unknown_route(),
    };
    unsupported(format!("tenferro has no {form} form of {}", load.op))
}

#[inline]
pub fn exactly<const N: usize, T>(inputs: &[T]) -> Result<&[T; N]> {
    let array = inputs.try_into().ok();
    array.with_context(|| format!("expected {N} inputs, not {}", inputs.len()))
}

/// The [`Calls`] of a method that has one name on three unrelated types. It is written as the
/// traced form, `|a, b| a.add(b)`. Several results are followed by what makes an array of them.
macro_rules! method {
    ($convention:expr, |$($input:ident),+| $first:ident.$name:ident($($argument:expr),* $(,)?)) => {
        $crate::calls::method!(
            $convention,
            |$($input),+| $first.$name($($argument),*),
            |result| [result]
        )
    };
    (
        $convention:expr,
        |$($input:ident),+| $first:ident.$name:ident($($argument:expr),* $(,)?),
        $results:expr
    ) => {
        $crate::calls::Calls::new($convention)
            .direct(|engine, inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok($first.$name($($argument,)* engine).map($results)?)
            })
            .eager(|session, inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok(session.$name($first, $($argument),*).map($results)?)
            })
            .traced(|inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok($first.$name($($argument),*).map($results)?)
            })
    };
}

/// The table entry of a [`method`] that has no parameters.
macro_rules! entry {
    ($operation:literal, $layout:expr, $($method:tt)+) => {
        ($operation, |load, harness| {
            load.no_params()?;
            $crate::calls::method!($layout, $($method)+).time(load, harness)
        })
    };
}

pub(crate) use {entry, method};
