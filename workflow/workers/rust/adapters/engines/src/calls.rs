//! An operation's direct, eager and traced forms, of which a case's route picks one.

use anyhow::{Context, Result};
use bench_worker::{Harness, Load, unsupported};
use tenferro_ad::{EagerSession, EagerTensor};
use tenferro_cpu::CpuEngine;
use tenferro_runtime::TracedTensor;
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    eager, routes,
    tensors::{self, Convention},
    traces::{self, Extension},
};

type Direct<'a, const N: usize> = dyn Fn(&mut CpuEngine, &[Tensor]) -> Result<[Tensor; N]> + 'a;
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
        call: impl Fn(&mut CpuEngine, &[Tensor]) -> Result<[Tensor; N]> + 'a,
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
        match (load.route(), &self.direct, &self.eager, &self.traced) {
            ("concrete-fresh" | "concrete-shared", Some(call), ..) => {
                let inputs = tensors::inputs(load, convention.layout)?;
                routes::direct(
                    load,
                    harness,
                    |engine| call(engine, &inputs),
                    |results| {
                        tensors::outputs(results.iter().map(TensorRead::from_tensor), convention)
                    },
                )
            }
            ("eager" | "eager-no-ad" | "eager-ad", _, Some(call), _) => {
                eager::forward(load, harness, convention, &**call)
            }
            ("eager-shared", _, Some(call), _) => {
                let inputs = convention.layout.inputs(load)?;
                eager::shared(load, harness, convention, inputs, &**call)
            }
            ("trace", .., Some(call)) => {
                traces::of_tensors(load, harness, convention, self.extensions, &|x| {
                    Ok(call(x)?.into())
                })
            }
            _ => lacking(load),
        }
    }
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
