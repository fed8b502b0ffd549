use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Input, Layout, Load, Singly, Timed, params::Stream};
use tenferro_cpu::CpuEngine;
use tenferro_einsum::TensorReadEinsumExt;
use tenferro_linalg::TensorLinalgExt;
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::{Tensor, TensorRead};

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[
    ("einsum_stream", einsum_stream),
    ("matmul_each", |load, harness| {
        each(load, harness, |lhs, rhs, engine| lhs.matmul(rhs, engine))
    }),
    ("solve_each", |load, harness| {
        each(load, harness, |lhs, rhs, engine| lhs.solve(rhs, engine))
    }),
    ("solve_triangular_each", |load, harness| {
        let (left, lower, transposed, unit) = (true, true, false, false);
        each(load, harness, |lhs, rhs, engine| {
            lhs.triangular_solve(rhs, left, lower, transposed, unit, engine)
        })
    }),
];

/// One call an item. The list of results is allocated once, and never grows.
fn results<T>(items: &[T], mut call: impl FnMut(&T) -> Result<Tensor>) -> Result<Vec<Tensor>> {
    let mut results = Vec::with_capacity(items.len());
    for item in items {
        results.push(call(item)?);
    }
    Ok(results)
}

fn each(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&Tensor, &Tensor, &mut CpuEngine) -> tenferro_tensor::Result<Tensor>,
) -> Result<()> {
    const LAYOUT: Layout = Layout::BatchLast(1);
    load.no_params()?;
    let ("concrete-fresh" | "concrete-shared") = load.route() else {
        return load.unknown_route();
    };
    let [lhs, rhs] = load.operands()?;
    let split = |input: &Input| LAYOUT.input(input)?.unstacked();
    let (lhs, rhs) = (split(lhs)?, split(rhs)?);
    ensure!(lhs.len() == rhs.len(), "the batches differ in size");
    let pair = |(lhs, rhs)| Ok((tensors::tensor(lhs)?, tensors::tensor(rhs)?));
    let pairs = lhs.into_iter().zip(rhs).map(pair);
    let pairs = pairs.collect::<Result<Vec<_>>>()?;
    routes::direct(
        load,
        harness,
        |engine| results(&pairs, |(lhs, rhs)| Ok(call(lhs, rhs, engine)?)),
        |results| {
            let reads = results.iter().map(TensorRead::from_tensor);
            let parts = reads.map(tensors::array).collect::<Result<Vec<_>>>()?;
            let whole = LAYOUT.output(Array::stacked(&parts)?);
            Ok([whole].into_iter().collect())
        },
    )
}

fn einsum_stream(load: &Load, harness: &mut Harness) -> Result<()> {
    let stream = load.params::<Stream>()?;
    let [lhs, rhs] = load.operands()?;
    let (lhs, rhs) = (
        stream.squares(&lhs.dense()?)?,
        stream.squares(&rhs.dense()?)?,
    );
    let pair = |(lhs, rhs)| Ok([tensors::view(lhs)?, tensors::view(rhs)?]);
    let pairs = lhs.iter().zip(&rhs).map(pair).collect::<Result<Vec<_>>>()?;
    let engine = routes::engine(load.threads)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        engine,
        |engine| {
            results(&pairs, |pair| {
                Ok(pair.einsum_read(Stream::SUBSCRIPTS, engine)?)
            })
        },
        |_, results| tensors::outputs(results.iter().map(TensorRead::from_tensor), Layout::PLAIN),
    );
    match load.route() {
        "borrowed-fresh" | "borrowed-shared" => harness.run(threads, case),
        "borrowed-cold" => {
            let case = case.reset(|engine, _| {
                engine.plan_cache().clear();
                Ok(())
            });
            harness.run(threads, Singly(case))
        }
        _ => load.unknown_route(),
    }
}
