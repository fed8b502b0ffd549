//! An operation's direct, eager and traced forms, of which a case's route picks one.
//!
//! The forms are boxed, so that the timing loops are compiled once for each count of results and
//! not for each operation. That adds one indirect call, beside tenferro's own through its session.

use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Layout, Load, unsupported};
use tenferro_ad::EagerTensor;
use tenferro_runtime::TracedTensor;
use tenferro_tensor::{BackendSession, Tensor, TensorRead};

use crate::{
    eager, routes,
    tensors::{self, Convention},
    traces::{self, Extension},
};

type Direct<'a, const N: usize> =
    dyn Fn(&mut dyn BackendSession, &[Tensor]) -> Result<[Tensor; N]> + Sync + 'a;
type Traced<'a, const N: usize> = dyn Fn(&[TracedTensor]) -> Result<[TracedTensor; N]> + 'a;

/// A form that is not given is one that tenferro lacks. Each takes the case's inputs.
pub struct Forms<'a, const N: usize> {
    inputs: usize,
    convention: Convention,
    extensions: &'a [Extension],
    direct: Option<Box<Direct<'a, N>>>,
    eager: Option<Box<eager::Call<'a, N>>>,
    traced: Option<Box<Traced<'a, N>>>,
}

impl<'a, const N: usize> Forms<'a, N> {
    /// Of an operation with so many inputs.
    pub fn new(inputs: usize, layout: Layout) -> Self {
        Self {
            inputs,
            convention: layout.into(),
            extensions: &[],
            direct: None,
            eager: None,
            traced: None,
        }
    }

    pub fn extensions(self, extensions: &'a [Extension]) -> Self {
        Self { extensions, ..self }
    }

    /// See [`Convention::amend`].
    pub fn amend(mut self, amend: fn(&mut Vec<Array>) -> Result<()>) -> Self {
        self.convention.amend = amend;
        self
    }

    pub fn direct<R: Results<Tensor, N>, E: Into<anyhow::Error>>(
        mut self,
        call: impl Fn(&mut dyn BackendSession, &[Tensor]) -> Result<R, E> + Sync + 'a,
    ) -> Self {
        self.direct = Some(Box::new(move |session, x| listed(call(session, x))));
        self
    }

    pub fn eager<R: Results<EagerTensor, N>, E: Into<anyhow::Error>>(
        mut self,
        call: impl Fn(&[EagerTensor]) -> Result<R, E> + Sync + 'a,
    ) -> Self {
        self.eager = Some(Box::new(move |x| listed(call(x))));
        self
    }

    pub fn traced<R: Results<TracedTensor, N>, E: Into<anyhow::Error>>(
        mut self,
        call: impl Fn(&[TracedTensor]) -> Result<R, E> + 'a,
    ) -> Self {
        self.traced = Some(Box::new(move |x| listed(call(x))));
        self
    }

    pub fn serve(self, load: &Load, harness: &mut Harness) -> Result<()> {
        let (op, wanted, given) = (&load.op, self.inputs, load.inputs().len());
        ensure!(given == wanted, "{op} takes {wanted} inputs, not {given}");
        let convention = self.convention;
        match load.route() {
            "concrete-fresh" | "concrete-shared" => {
                let Some(call) = self.direct else {
                    return lacking(load, "direct");
                };
                let inputs = tensors::inputs(load, convention.layout)?;
                routes::direct(
                    load,
                    harness,
                    |session| call(session, &inputs),
                    |all| tensors::outputs(all.iter().map(TensorRead::from_tensor), convention),
                )
            }
            "eager" | "eager-ad" | "eager-no-ad" | "eager-shared" => {
                let Some(call) = self.eager else {
                    return lacking(load, "eager");
                };
                eager::forward(load, harness, convention, &*call)
            }
            "trace" => {
                let Some(call) = self.traced else {
                    return lacking(load, "traced");
                };
                let function = |x: &[TracedTensor]| Ok(call(x)?.into());
                traces::of_tensors(load, harness, convention, self.extensions, function)
            }
            _ => load.unknown_route(),
        }
    }
}

pub fn lacking(load: &Load, form: &str) -> Result<()> {
    unsupported(format!("this tenferro has no {form} {}", load.op))
}

/// Fails, with the reason, on any route but that of direct calls in a shared session.
pub fn only_direct(load: &Load) -> Result<()> {
    match load.route() {
        "concrete-shared" => Ok(()),
        "eager" | "eager-ad" | "eager-no-ad" | "eager-shared" => lacking(load, "eager"),
        "trace" => lacking(load, "traced"),
        _ => load.unknown_route(),
    }
}

/// Gives the eager and traced forms one body: their methods agree, on unrelated types.
macro_rules! eager_and_traced {
    ($forms:expr, |$x:ident| $body:expr) => {
        $forms.eager(|$x| $body).traced(|$x| $body)
    };
}

/// Gives all three forms one method of the first input. The direct one also takes the session.
macro_rules! method {
    ($forms:expr, |$x:ident| $name:ident($($argument:expr),*)) => {
        $crate::forms::eager_and_traced!(
            $forms.direct(|session, $x| $x[0].$name($($argument,)* session)),
            |$x| $x[0].$name($($argument),*)
        )
    };
}

pub(crate) use {eager_and_traced, method};

/// What a call of tenferro's returns: a tensor, or a tuple of them.
pub trait Results<T, const N: usize> {
    fn list(self) -> [T; N];
}

impl<T> Results<T, 1> for T {
    fn list(self) -> [T; 1] {
        [self]
    }
}

macro_rules! tuple {
    ($count:literal, $tuple:ty) => {
        impl<T> Results<T, $count> for $tuple {
            fn list(self) -> [T; $count] {
                self.into()
            }
        }
    };
}

tuple!(2, (T, T));
tuple!(3, (T, T, T));
tuple!(4, (T, T, T, T));

fn listed<T, const N: usize>(
    results: Result<impl Results<T, N>, impl Into<anyhow::Error>>,
) -> Result<[T; N]> {
    results.map(Results::list).map_err(Into::into)
}
