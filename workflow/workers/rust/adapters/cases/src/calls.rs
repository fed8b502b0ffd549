//! An operation's direct, eager and traced forms, of which a case's route picks one.

use anyhow::{Context, Result};
use bench_worker::{Array, Harness, Load, unsupported};

use crate::{
    api::{EagerSession, Engine, Entered, Extension},
    eager, routes,
    tenferro::{ad::EagerTensor, runtime::TracedTensor, tensor::Tensor},
    tensors::{self, Convention},
    traces,
};

type Direct<'a, const N: usize> =
    dyn Fn(&mut dyn Entered, &[Tensor]) -> Result<[Tensor; N]> + Sync + 'a;
type Traced<'a, const N: usize> = dyn Fn(&[TracedTensor]) -> Result<[TracedTensor; N]> + 'a;

/// The forms of an operation with N results. A form that is left out is one that tenferro lacks.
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

    pub fn direct<R: Results<Tensor, N>>(
        mut self,
        call: impl Fn(&mut dyn Entered, &[Tensor]) -> Result<R> + Sync + 'a,
    ) -> Self {
        self.direct = Some(Box::new(move |e, x| call(e, x).map(R::list)));
        self
    }

    pub fn eager<R: Results<EagerTensor, N>>(
        mut self,
        call: impl Fn(&mut EagerSession, &[EagerTensor]) -> Result<R> + Sync + 'a,
    ) -> Self {
        self.eager = Some(Box::new(move |s, x| call(s, x).map(R::list)));
        self
    }

    pub fn traced<R: Results<TracedTensor, N>>(
        mut self,
        call: impl Fn(&[TracedTensor]) -> Result<R> + 'a,
    ) -> Self {
        self.traced = Some(Box::new(move |x| call(x).map(R::list)));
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
                let inputs = tensors::inputs(&mut engine, load, convention)?;
                routes::direct(
                    engine,
                    load,
                    harness,
                    |e| call(e, &inputs),
                    |engine, results| tensors::outputs(engine, tensors::reads(results), convention),
                )
            }
            (("eager" | "eager-no-ad" | "eager-ad", None), _, Some(call), _) => {
                eager::forward(load, harness, convention, &**call)
            }
            (("eager-shared", None), _, Some(call), _) => {
                let inputs = convention.inputs(load)?;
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

/// Fails, with the reason, on any route but that of a plain direct call.
pub fn only_direct(load: &Load) -> Result<()> {
    match load.route() {
        "concrete-fresh" | "concrete-shared" => Ok(()),
        _ => lacking(load),
    }
}

#[inline]
pub fn exactly<const N: usize, T>(inputs: &[T]) -> Result<&[T; N]> {
    let array = inputs.try_into().ok();
    array.with_context(|| format!("expected {N} inputs, not {}", inputs.len()))
}

/// What a call returns: a tensor, or a tuple of them. A generation may add its own structs.
pub trait Results<T, const N: usize> {
    fn list(self) -> [T; N];
}

impl<T> Results<T, 1> for T {
    fn list(self) -> [T; 1] {
        [self]
    }
}

impl<T> Results<T, 2> for (T, T) {
    fn list(self) -> [T; 2] {
        self.into()
    }
}

impl<T> Results<T, 3> for (T, T, T) {
    fn list(self) -> [T; 3] {
        self.into()
    }
}

impl<T> Results<T, 4> for (T, T, T, T) {
    fn list(self) -> [T; 4] {
        self.into()
    }
}

/// The [`Calls`] of a method that has all three forms, such as `|a, b| a.add(b)`.
macro_rules! method {
    ($convention:expr, |$($input:ident),+| $($call:tt)+) => {
        $crate::calls::Calls::new($convention)
            .direct(|e, inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok($crate::api::direct!(e, $($call)+)?)
            })
            .eager(|s, inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok($crate::api::eager!(s, $($call)+)?)
            })
            .traced(|inputs| {
                let [$($input),+] = $crate::calls::exactly(inputs)?;
                Ok($crate::api::traced!($($call)+)?)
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
