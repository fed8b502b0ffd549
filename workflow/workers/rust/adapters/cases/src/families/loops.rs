mod own;

use anyhow::{Result, ensure};
use bench_worker::{
    Array, Harness, Input, Layout, Load, Outputs, Singly,
    params::{Blocks, Stream},
};

use super::Operation;
use crate::{
    api::{Engine, Entered, direct, traits::*},
    calls::Results,
    routes::{self, Direct},
    tenferro::tensor::{Tensor, TensorRead, TensorWrite},
    tensors::{self, Strided},
};

pub const OPERATIONS: &[Operation] = &[
    ("einsum_stream", einsum_stream),
    ("matmul_each", |load, harness| {
        each(load, harness, |[lhs, rhs], e| {
            Ok(direct!(e, lhs.matmul(rhs))?)
        })
    }),
    ("qr_each", |load, harness| {
        each(load, harness, |[matrix], e| Ok(direct!(e, matrix.qr())?))
    }),
    ("solve_each", |load, harness| {
        each(load, harness, |[lhs, rhs], e| {
            Ok(direct!(e, lhs.solve(rhs))?)
        })
    }),
    ("solve_triangular_each", |load, harness| {
        let (left, lower, transposed, unit) = (true, true, false, false);
        each(load, harness, |[lhs, rhs], e| {
            Ok(direct!(
                e,
                lhs.triangular_solve(rhs, left, lower, transposed, unit)
            )?)
        })
    }),
    ("svd_each", |load, harness| {
        each(load, harness, |[matrix], e| Ok(direct!(e, matrix.svd())?))
    }),
    ("transpose_each", transpose_each),
];

const BATCH: Layout = Layout::BatchLast(1);

/// One call per item. The list of results is allocated once, and never grows.
fn results<T, R>(items: &[T], mut call: impl FnMut(&T) -> Result<R>) -> Result<Vec<R>> {
    let mut results = Vec::with_capacity(items.len());
    for item in items {
        results.push(call(item)?);
    }
    Ok(results)
}

fn read(engine: &mut Engine, results: &[Tensor]) -> Result<Outputs> {
    tensors::outputs(engine, tensors::reads(results), Layout::PLAIN)
}

/// A call with `I` operands and `N` results, on each item of a batch.
fn each<const I: usize, const N: usize, R: Results<Tensor, N>>(
    load: &Load,
    harness: &mut Harness,
    call: impl Fn(&[Tensor; I], &mut dyn Entered) -> Result<R> + Sync,
) -> Result<()> {
    load.no_params()?;
    let ("concrete-fresh" | "concrete-shared") = load.route() else {
        return load.unknown_route();
    };
    let mut engine = Engine::open(load)?;
    let items = items(&mut engine, load)?;
    routes::direct(
        engine,
        load,
        harness,
        |e| results(&items, |operands| call(operands, e).map(R::list)),
        |engine, results| {
            let stacked = |at: usize| {
                let reads = results
                    .iter()
                    .map(|item| TensorRead::from_tensor(&item[at]));
                let parts = reads.map(|read| tensors::array(engine, read));
                Ok(BATCH.output(Array::stacked(&parts.collect::<Result<Vec<_>>>()?)?))
            };
            (0..N).map(stacked).collect()
        },
    )
}

/// Each item's operands, as tensors of their own.
fn items<const I: usize>(engine: &mut Engine, load: &Load) -> Result<Vec<[Tensor; I]>> {
    let mut batches = Vec::new();
    for input in load.operands::<I>()? {
        batches.push(BATCH.input(input)?.unstacked()?.into_iter());
    }
    let count = batches[0].len();
    let alike = batches.iter().all(|batch| batch.len() == count);
    ensure!(alike, "the batches differ in size");
    let item = |_| {
        let parts = batches.iter_mut().flat_map(Iterator::next);
        let operands = parts.map(|part| tensors::tensor(engine, part));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        Ok(operands.try_into().expect("one tensor an operand"))
    };
    (0..count).map(item).collect()
}

/// The harness times the first or the second call of a process, so nothing here may run a kernel:
/// operands and destinations are only uploaded.
fn transpose_each(load: &Load, harness: &mut Harness) -> Result<()> {
    let ("first-call" | "second-call", Some(arm)) = load.route_and_variant() else {
        return load.unknown_route();
    };
    let ([matrix], mut engine) = (load.operands()?, Engine::open(load)?);
    let blocks = load.params::<Blocks>()?.transposed(&matrix.dense()?)?;
    let poison = results(&blocks, |(block, _)| Ok(block.poisoned()))?;
    let blocks = results(&blocks, |block| Strided::new(&mut engine, block.clone()))?;
    let views = blocks
        .iter()
        .map(Strided::view)
        .collect::<Result<Vec<_>>>()?;
    match arm {
        "to-contiguous" => routes::direct(
            engine,
            load,
            harness,
            |e| results(&views, |view| Ok(e.to_contiguous_read(view.clone())?)),
            |engine, copies| read(engine, copies),
        ),
        "copy-into" => {
            let on_cpu = engine.is_cpu();
            let case = Direct::new(
                engine,
                load,
                Vec::new(),
                |e, destinations| {
                    *destinations = results(&poison, |array| {
                        let tensor = tensors::on_host(array.clone())?;
                        if on_cpu {
                            Ok(tensor)
                        } else {
                            tensors::upload(e, &tensor)
                        }
                    })?;
                    Ok(())
                },
                |e, destinations| {
                    for (view, destination) in views.iter().zip(destinations) {
                        e.copy_read_into(view.clone(), TensorWrite::from_tensor(destination))?;
                    }
                    Ok(())
                },
                |engine, destinations, ()| read(engine, destinations),
            );
            harness.run(case.threads(), case)
        }
        _ => load.unknown_route(),
    }
}

fn einsum_stream(load: &Load, harness: &mut Harness) -> Result<()> {
    let (stream, [lhs, rhs]) = (load.params::<Stream>()?, load.operands()?);
    let mut engine = Engine::open(load)?;
    let mut squares = |input: &Input| {
        let squares = stream.squares(&input.dense()?)?.into_iter();
        squares
            .map(|square| Strided::new(&mut engine, square))
            .collect::<Result<Vec<_>>>()
    };
    let (lhs, rhs) = (squares(lhs)?, squares(rhs)?);
    let pairs = lhs
        .iter()
        .zip(&rhs)
        .map(|(lhs, rhs)| Ok([lhs.view()?, rhs.view()?]));
    let pairs = pairs.collect::<Result<Vec<_>>>()?;
    let call = |e: &mut dyn Entered| {
        results(&pairs, |pair| {
            Ok(direct!(e, pair.einsum_read(Stream::SUBSCRIPTS))?)
        })
    };
    match load.route() {
        "borrowed-fresh" | "borrowed-shared" => {
            routes::direct(engine, load, harness, call, |engine, results| {
                read(engine, results)
            })
        }
        "borrowed-cold" => {
            routes::require_cpu(&engine, "a cache of plans that can be cleared")?;
            let case = Direct::new(
                engine,
                load,
                (),
                |e, ()| own::forget_plans(e),
                |e, ()| call(e),
                |engine, (), results| read(engine, results),
            );
            harness.run(case.threads(), Singly(case))
        }
        _ => load.unknown_route(),
    }
}
