use std::sync::Arc;

use anyhow::{Context, Result};
use bench_worker::{
    Array, DotAxes, Harness, Layout, Load, Singly, Timed,
    params::{self, Summed},
};
use tenferro_ad::{AdContext, EagerRuntime, EagerTensor};
use tenferro_cpu::CpuBackend;
use tenferro_linalg::{EagerTensorLinalgExt, TracedTensorLinalgExt};
use tenferro_runtime::TracedTensor;
use tenferro_tensor::{DotGeneralConfig, Tensor};

use super::Operation;
use crate::{
    eager::{self, Dense},
    scopes,
    tensors::{self, dot_config},
    traces::{self, Extension},
};

pub const OPERATIONS: &[Operation] = &[
    ("backward", backward),
    ("jvp", jvp),
    ("loss", loss),
    ("vjp", vjp),
];

const EXTENSIONS: &[Extension] = &[tenferro_linalg::extension_module::<CpuBackend>];

/// The sum of the elements of an operation's results.
struct Loss {
    sum_of: Summed,
    layout: Layout,
    matmul: DotGeneralConfig,
}

/// Eager and traced tensors have methods of the same names, on unrelated types.
macro_rules! loss {
    ($loss:ident, $x:ident) => {{
        let (first, second) = match $loss.sum_of {
            Summed::Eigh => ($x[0].eigvalsh()?, None),
            Summed::Lu => $x[0].lu().map(|(_, l, u, _)| (l, Some(u)))?,
            Summed::Matmul => ($x[0].dot_general(&$x[1], $loss.matmul.clone())?, None),
            Summed::Qr => $x[0].qr().map(|(q, r)| (q, Some(r)))?,
            Summed::Solve => ($x[0].solve(&$x[1])?, None),
            Summed::SvdS => ($x[0].svd()?.1, None),
        };
        let sum = first.reduce_sum(None)?;
        let Some(second) = second else { return Ok(sum) };
        Ok(sum.add(&second.reduce_sum(None)?)?)
    }};
}

impl Loss {
    fn of(load: &Load) -> Result<Self> {
        Ok(Self {
            sum_of: load.params::<params::Loss>()?.sum_of,
            layout: Layout::of_matrices(load)?,
            matmul: dot_config!(DotAxes::of_matrices(load)?),
        })
    }

    fn eager(&self, x: &[EagerTensor]) -> Result<EagerTensor> {
        loss!(self, x)
    }

    fn traced(&self, x: &[TracedTensor]) -> Result<TracedTensor> {
        loss!(self, x)
    }

    /// Times the graph of the loss and of its gradients for the first `wanted` inputs.
    fn traced_reverse(&self, load: &Load, harness: &mut Harness, wanted: usize) -> Result<()> {
        traces::of_tensors(load, harness, self.layout, EXTENSIONS, |x| {
            let value = self.traced(x)?;
            let one = TracedTensor::from_tensor_concrete_shape(one()?)?;
            let inputs = x[..wanted].iter().collect::<Vec<_>>();
            let gradients = ad_context()?.vjp_many(&value, &inputs, &one)?;
            let outputs = [Some(value)].into_iter().chain(gradients);
            outputs
                .map(|output| output.context("an input has no gradient"))
                .collect()
        })
    }

    /// Times the loss and one derivative of it by the matrix. `derive` gets the loss and the leaves.
    fn eager_transform(
        &self,
        load: &Load,
        harness: &mut Harness,
        derive: impl Fn(&EagerTensor, &[EagerTensor], &EagerTensor) -> tenferro_ad::Result<EagerTensor>
        + Sync,
    ) -> Result<()> {
        let backend = scopes::backend(load)?;
        let runtime = eager_runtime(&backend)?;
        let one = runtime.constant_from(one()?)?;
        let case = Timed::new(
            eager::leaves(&runtime, &self.layout.inputs(load)?, 1)?,
            |leaves| {
                let value = self.eager(leaves)?;
                let derivative = derive(&value, leaves, &one)?;
                Dense::of([value, derivative])
            },
            |leaves, dense| dense.outputs(self.layout, leaves),
        );
        scopes::in_execution_scope(harness, &backend, case)
    }
}

fn eager_runtime(backend: &CpuBackend) -> Result<Arc<EagerRuntime>> {
    Ok(EagerRuntime::with_cpu_backend_and_ad_context(
        backend.clone(),
        &ad_context()?,
    )?)
}

fn ad_context() -> Result<AdContext> {
    let rules = tenferro_linalg::semantic_ad_rules()?;
    Ok(AdContext::builder()
        .with_semantic_extension_rules(rules)?
        .build()?)
}

fn one() -> Result<Tensor> {
    Ok(Tensor::from_vec_col_major(vec![], vec![1.0_f64])?)
}

fn loss(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route() {
        "eager" => eager::forward(load, harness, loss.layout, |x| Ok([loss.eager(x)?])),
        "trace" => traces::of_tensors(load, harness, loss.layout, EXTENSIONS, |x| {
            Ok(vec![loss.traced(x)?])
        }),
        _ => load.unknown_route(),
    }
}

fn backward(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route_and_variant() {
        ("eager", None) => eager_backward(load, harness, &loss, 0),
        ("eager", Some(variant)) => {
            let count = variant.strip_prefix("leaves-").map(str::parse);
            match count {
                Some(Ok(unrelated)) => eager_backward(load, harness, &loss, unrelated),
                _ => load.unknown_route(),
            }
        }
        ("trace", None) => loss.traced_reverse(load, harness, load.inputs().len()),
        _ => load.unknown_route(),
    }
}

/// `backward` accumulates into its leaves, so each call uses up a set that was made untimed.
/// So many `unrelated` leaves live in the same runtime throughout.
fn eager_backward(load: &Load, harness: &mut Harness, loss: &Loss, unrelated: usize) -> Result<()> {
    let (backend, inputs) = (scopes::backend(load)?, loss.layout.inputs(load)?);
    let runtime = eager_runtime(&backend)?;
    let others = vec![Array::new(&[2, 2], &[1.0_f64; 4]); unrelated];
    let _alive = eager::leaves(&runtime, &others, others.len())?;
    let case = Timed::new(
        Vec::<Vec<EagerTensor>>::new(),
        |unused| {
            let leaves = unused.pop().context("no leaves are left")?;
            let value = loss.eager(&leaves)?;
            let cotangents = value.backward()?;
            Ok((value, leaves, cotangents))
        },
        |_, (value, leaves, _)| {
            let mut outputs = tensors::outputs([value.tensor_read()], loss.layout)?;
            outputs
                .values
                .extend(eager::gradients(loss.layout, leaves)?);
            Ok(outputs)
        },
    );
    let case = case.reset(|unused, calls| {
        let sets = (0..calls).map(|_| eager::leaves(&runtime, &inputs, inputs.len()));
        *unused = sets.collect::<Result<_>>()?;
        Ok(())
    });
    // `backward` visits every live leaf of its runtime, so no other call's may exist meanwhile.
    scopes::in_execution_scope(harness, &backend, Singly(case))
}

fn vjp(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route() {
        "eager" => loss.eager_transform(load, harness, |value, x, one| {
            value.runtime().vjp(value, &x[0], one)
        }),
        "trace" => loss.traced_reverse(load, harness, 1),
        _ => load.unknown_route(),
    }
}

/// The last input is the tangent.
fn jvp(load: &Load, harness: &mut Harness) -> Result<()> {
    let (loss, last) = (Loss::of(load)?, load.inputs().len() - 1);
    match load.route() {
        "eager" => loss.eager_transform(load, harness, |value, x, _| {
            value.runtime().jvp(value, &x[0], &x[last])
        }),
        "trace" => traces::of_tensors(load, harness, loss.layout, EXTENSIONS, |x| {
            let value = loss.traced(x)?;
            let slope = ad_context()?.jvp(&value, &x[0], &x[last])?;
            Ok(vec![value, slope])
        }),
        _ => load.unknown_route(),
    }
}
