use anyhow::Result;
use bench_worker::{Array, DotAxes, Harness, Layout, Load};

use super::Operation;
use crate::{
    api::{Engine, Entered},
    calls::{self, exactly},
    routes,
    tenferro::tensor::{DotGeneralAccumulation, DotGeneralConfig, Tensor, TensorRead, TensorWrite},
    tensors::{self, dot_config},
};

/// The table entry of an engine's method whose destination is like its first input.
macro_rules! elementwise {
    ($operation:literal, |$($input:ident),+| $name:ident($($argument:expr),+)) => {
        ($operation, |load, harness| {
            time(load, harness, Layout::PLAIN, &|engine, x| like(engine, &x[0]), &|e, inputs, out| {
                let [$($input),+] = exactly(inputs)?;
                Ok(e.$name($($argument,)+ out)?)
            })
        })
    };
}

pub const OPERATIONS: &[Operation] = &[
    elementwise!("add_into", |x, y| add_into(x, y)),
    elementwise!("conj_into", |x| conj_into(x)),
    elementwise!("copy_into", |x| copy_read_into(TensorRead::from_tensor(x))),
    elementwise!("divide_into", |x, y| div_into(x, y)),
    ("linear_into", linear_into),
    ("matmul_accumulate", matmul_accumulate),
    ("matmul_into", matmul_into),
    elementwise!("multiply_into", |x, y| mul_into(x, y)),
    elementwise!("negative_into", |x| neg_into(x)),
    elementwise!("subtract_into", |x, y| sub_into(x, y)),
];

type Call<'a> = dyn Fn(&mut dyn Entered, &[Tensor], TensorWrite) -> Result<()> + Sync + 'a;

/// `start` gives, from the inputs, what the destination holds before each interval.
fn time(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    start: &dyn Fn(&mut Engine, &[Tensor]) -> Result<Array>,
    call: &Call,
) -> Result<()> {
    load.no_params()?;
    calls::only_direct(load)?;
    let mut engine = Engine::open(load)?;
    let inputs = tensors::inputs(&mut engine, load, layout)?;
    let start = start(&mut engine, &inputs)?;
    routes::reusing(engine, load, harness, layout, &start, &|e, out| {
        call(e, &inputs, out)
    })
}

fn like(engine: &mut Engine, tensor: &Tensor) -> Result<Array> {
    Ok(tensors::array(engine, TensorRead::from_tensor(tensor))?.poisoned())
}

fn matmul_into(load: &Load, harness: &mut Harness) -> Result<()> {
    let config = dot_config!(DotAxes::of_matrices(load)?);
    product(load, harness, Layout::of_matrices(load)?, [0, 1], &config)
}

fn linear_into(load: &Load, harness: &mut Harness) -> Result<()> {
    let config = dot_config!(DotAxes::of_subscripts("io,il->ol")?);
    product(load, harness, Layout::Reversed, [1, 0], &config)
}

/// `order` says which inputs are the left and the right operand.
fn product(
    load: &Load,
    harness: &mut Harness,
    layout: Layout,
    order: [usize; 2],
    config: &DotGeneralConfig,
) -> Result<()> {
    load.operands::<2>()?;
    let start = |engine: &mut Engine, x: &[Tensor]| {
        let [lhs, rhs] = order.map(|at| TensorRead::from_tensor(&x[at]));
        let result = routes::aside(engine, |e| Ok(e.dot_general_read(lhs, rhs, config)?))?;
        like(engine, &result)
    };
    time(load, harness, layout, &start, &|e, x, out| {
        let [lhs, rhs] = order.map(|at| TensorRead::from_tensor(&x[at]));
        Ok(e.dot_general_read_into(lhs, rhs, config, out)?)
    })
}

fn matmul_accumulate(load: &Load, harness: &mut Harness) -> Result<()> {
    load.operands::<3>()?;
    let layout = Layout::of_matrices(load)?;
    let config = dot_config!(DotAxes::of_matrices(load)?);
    let start =
        |engine: &mut Engine, x: &[Tensor]| tensors::array(engine, TensorRead::from_tensor(&x[2]));
    time(load, harness, layout, &start, &|e, x, out| {
        let [lhs, rhs] = [&x[0], &x[1]].map(TensorRead::from_tensor);
        let adding = DotGeneralAccumulation::add_to(out.dtype())?;
        Ok(e.dot_general_read_into_accum(lhs, rhs, &config, adding, out)?)
    })
}
