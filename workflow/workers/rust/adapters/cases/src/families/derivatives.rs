use anyhow::{Context, Result};
use bench_worker::{
    Array, DotAxes, Harness, Layout, Load, Singly, Timed,
    params::{self, Summed},
};

use super::Operation;
use crate::{
    api::{self, EagerSession, Engine, Extension, eager, extension, on_engine, traced, traits::*},
    calls::Results,
    eager::{self, Dense},
    tenferro::{
        ad::{AdContext, EagerTensor},
        runtime::TracedTensor,
        tensor::DotGeneralConfig,
    },
    tensors::{self, dot_config},
    traces,
};

pub const OPERATIONS: &[Operation] = &[
    ("backward", backward),
    ("jvp", jvp),
    ("loss", loss),
    ("vjp", vjp),
];

const EXTENSIONS: &[Extension] = &[extension!(tenferro_linalg)];

/// The sum of the elements of an operation's results.
struct Loss {
    sum_of: Summed,
    layout: Layout,
    matmul: DotGeneralConfig,
}

/// The loss of the inputs `$x`, with each call in the form `$form`, such as `eager!(s, …)`.
macro_rules! loss {
    ($loss:ident, $x:ident, $form:ident $(, $s:ident)?) => {{
        let a = &$x[0];
        let (first, second) = match $loss.sum_of {
            Summed::Eigh => ($form!($($s,)? a.eigvalsh())?, None),
            Summed::Lu => {
                let [_, l, u, _] = $form!($($s,)? a.lu())?.list();
                (l, Some(u))
            }
            Summed::Matmul => ($form!($($s,)? a.dot_general(&$x[1], $loss.matmul.clone()))?, None),
            Summed::Qr => {
                let [q, r] = $form!($($s,)? a.qr())?.list();
                (q, Some(r))
            }
            Summed::Solve => ($form!($($s,)? a.solve(&$x[1]))?, None),
            Summed::SvdS => {
                let [_, values, _] = $form!($($s,)? a.svd())?.list();
                (values, None)
            }
        };
        let sum = $form!($($s,)? first.reduce_sum(None))?;
        let Some(second) = second else { return Ok(sum) };
        let more = $form!($($s,)? second.reduce_sum(None))?;
        Ok($form!($($s,)? sum.add(&more))?)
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

    fn eager(&self, s: &mut EagerSession, x: &[EagerTensor]) -> Result<EagerTensor> {
        loss!(self, x, eager, s)
    }

    fn traced(&self, x: &[TracedTensor]) -> Result<TracedTensor> {
        loss!(self, x, traced)
    }

    /// Times the graph of the loss and of its gradients for the first `wanted` inputs.
    fn traced_reverse(&self, load: &Load, harness: &mut Harness, wanted: usize) -> Result<()> {
        let mut engine = Engine::open(load)?;
        let one = api::traced_constant(tensors::tensor(&mut engine, one())?)?;
        traces::of_tensors(engine, load, harness, self.layout, EXTENSIONS, &|x| {
            let value = self.traced(x)?;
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
        derive: impl Fn(&mut Engine, &EagerTensor, &[EagerTensor], &EagerTensor) -> Result<EagerTensor>
        + Sync,
    ) -> Result<()> {
        let mut engine = Engine::open(load)?;
        let (runtime, scope) = (engine.eager_runtime(Some(&ad_context()?))?, engine.scope());
        let leaves = eager::leaves(&mut engine, &runtime, self.layout.inputs(load)?, 1)?;
        let one = eager::leaf(&mut engine, &runtime, one(), false)?;
        let case = Timed::new(
            engine,
            |engine| {
                let value = engine.eager(&runtime, |s| self.eager(s, &leaves))?;
                let derivative = derive(engine, &value, &leaves, &one)?;
                Dense::of(engine, [value, derivative])
            },
            |engine, dense| dense.outputs(engine, self.layout, &leaves),
        );
        scope.run(load, harness, case.wait(Engine::wait))
    }
}

fn ad_context() -> Result<AdContext> {
    let rules = crate::tenferro::linalg::semantic_ad_rules()?;
    Ok(AdContext::builder()
        .with_semantic_extension_rules(rules)?
        .build()?)
}

fn one() -> Array {
    Array::new(&[], &[1.0_f64])
}

fn loss(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route() {
        "eager" => eager::forward(load, harness, loss.layout, &|s, x| Ok([loss.eager(s, x)?])),
        "trace" => traces::of_tensors(
            Engine::open(load)?,
            load,
            harness,
            loss.layout,
            EXTENSIONS,
            &|x| Ok(vec![loss.traced(x)?]),
        ),
        _ => load.unknown_route(),
    }
}

fn backward(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route_and_variant() {
        ("eager", None) => eager_backward(load, harness, &loss, 0),
        ("eager", Some(variant)) => match variant.strip_prefix("leaves-").map(str::parse) {
            Some(Ok(unrelated)) => eager_backward(load, harness, &loss, unrelated),
            _ => load.unknown_route(),
        },
        ("trace", None) => loss.traced_reverse(load, harness, load.inputs().len()),
        _ => load.unknown_route(),
    }
}

/// `backward` accumulates into its leaves, so each call uses up a set that was made untimed.
/// `unrelated` is how many other tracked leaves are alive meanwhile.
fn eager_backward(load: &Load, harness: &mut Harness, loss: &Loss, unrelated: usize) -> Result<()> {
    let mut engine = Engine::open(load)?;
    let (runtime, scope) = (engine.eager_runtime(Some(&ad_context()?))?, engine.scope());
    let others = vec![Array::new(&[2, 2], &[1.0_f64; 4]); unrelated];
    let _alive = eager::leaves(&mut engine, &runtime, others, usize::MAX)?;
    let inputs = loss.layout.inputs(load)?;
    let case = Timed::new(
        (engine, Vec::<Vec<EagerTensor>>::new()),
        |(engine, unused)| {
            let leaves = unused.pop().context("no leaves are left")?;
            let value = engine.eager(&runtime, |s| loss.eager(s, &leaves))?;
            let cotangents = on_engine!(engine, value.backward())?;
            Ok((value, leaves, cotangents))
        },
        |(engine, _), (value, leaves, _)| {
            let mut outputs = tensors::outputs(engine, [value.tensor_read()], loss.layout)?;
            outputs
                .values
                .extend(eager::gradients(engine, loss.layout, leaves)?);
            Ok(outputs)
        },
    );
    let case = case.reset(|(engine, unused), calls| {
        let sets =
            (0..calls).map(|_| eager::leaves(engine, &runtime, inputs.clone(), inputs.len()));
        *unused = sets.collect::<Result<_>>()?;
        Ok(())
    });
    let case = case.wait(|(engine, _)| engine.wait());
    // `backward` visits every live leaf of its runtime, so no other call's may exist meanwhile.
    scope.run(load, harness, Singly(case))
}

fn vjp(load: &Load, harness: &mut Harness) -> Result<()> {
    let loss = Loss::of(load)?;
    match load.route() {
        "eager" => loss.eager_transform(load, harness, |engine, value, x, one| {
            let runtime = value.runtime();
            Ok(on_engine!(engine, runtime.vjp(value, &x[0], one))?)
        }),
        "trace" => loss.traced_reverse(load, harness, 1),
        _ => load.unknown_route(),
    }
}

/// The last input is the tangent.
fn jvp(load: &Load, harness: &mut Harness) -> Result<()> {
    let (loss, last) = (Loss::of(load)?, load.inputs().len() - 1);
    match load.route() {
        "eager" => loss.eager_transform(load, harness, |engine, value, x, _| {
            let runtime = value.runtime();
            Ok(on_engine!(engine, runtime.jvp(value, &x[0], &x[last]))?)
        }),
        "trace" => traces::of_tensors(
            Engine::open(load)?,
            load,
            harness,
            loss.layout,
            EXTENSIONS,
            &|x| {
                let value = loss.traced(x)?;
                let slope = ad_context()?.jvp(&value, &x[0], &x[last])?;
                Ok(vec![value, slope])
            },
        ),
        _ => load.unknown_route(),
    }
}
