use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Layout, Load, Outputs, params::Stream};
use tenferro_einsum::TensorReadEinsumExt;
use tenferro_linalg::TensorLinalgExt;
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::{BackendSession, Tensor, TensorRead};

use super::Operation;
use crate::{routes, tensors};

pub const OPERATIONS: &[Operation] = &[
    ("einsum_stream", einsum_stream),
    ("matmul_each", |load, harness| {
        each(load, harness, |a, b, session| a.matmul(b, session))
    }),
    ("solve_each", |load, harness| {
        each(load, harness, |a, b, session| a.solve(b, session))
    }),
    ("solve_triangular_each", |load, harness| {
        each(load, harness, solve_lower)
    }),
];

type Call = fn(&Tensor, &Tensor, &mut dyn BackendSession) -> tenferro_tensor::Result<Tensor>;

fn solve_lower(
    lower: &Tensor,
    rhs: &Tensor,
    session: &mut dyn BackendSession,
) -> tenferro_tensor::Result<Tensor> {
    let (left_side, is_lower, transposed, unit_diagonal) = (true, true, false, false);
    lower.triangular_solve(rhs, left_side, is_lower, transposed, unit_diagonal, session)
}

fn each(load: &Load, harness: &mut Harness, call: Call) -> Result<()> {
    load.no_params()?;
    if load.route() != "concrete-shared" {
        return load.unknown_route();
    }
    let layout = Layout::BatchLast(1);
    let [lhs, rhs] = load.operands()?.each_ref().map(|input| {
        let parts = layout.input(input)?.unstacked()?.into_iter();
        parts.map(tensors::tensor).collect::<Result<Vec<_>>>()
    });
    let (lhs, rhs) = (lhs?, rhs?);
    ensure!(lhs.len() == rhs.len(), "the batches differ in size");
    let pairs = lhs.into_iter().zip(rhs).collect::<Vec<_>>();
    routes::direct(
        load,
        harness,
        |session| all(&pairs, |(lhs, rhs)| Ok(call(lhs, rhs, session)?)),
        |results| {
            let parts = results
                .iter()
                .map(TensorRead::from_tensor)
                .map(tensors::array);
            let stacked = Array::stacked(&parts.collect::<Result<Vec<_>>>()?)?;
            Ok(Outputs::from_iter([layout.output(stacked)]))
        },
    )
}

/// A direct einsum keeps no plan from one call to the next, so every sequence is a cold one.
fn einsum_stream(load: &Load, harness: &mut Harness) -> Result<()> {
    let stream = load.params::<Stream>()?;
    if !matches!(load.route(), "borrowed-cold" | "borrowed-shared") {
        return load.unknown_route();
    }
    let [lhs, rhs] = load.operands()?;
    let (lhs, rhs) = (
        stream.squares(&lhs.dense()?)?,
        stream.squares(&rhs.dense()?)?,
    );
    let pairs = lhs.iter().zip(&rhs);
    let pairs = pairs.map(|(lhs, rhs)| Ok([tensors::view(lhs)?, tensors::view(rhs)?]));
    let pairs = pairs.collect::<Result<Vec<_>>>()?;
    routes::direct(
        load,
        harness,
        |session| {
            all(&pairs, |pair| {
                Ok(pair.einsum_read(Stream::SUBSCRIPTS, session)?)
            })
        },
        |results| tensors::outputs(results.iter().map(TensorRead::from_tensor), Layout::PLAIN),
    )
}

/// Collecting results would grow the list again and again, inside the clock.
fn all<T>(operands: &[T], mut call: impl FnMut(&T) -> Result<Tensor>) -> Result<Vec<Tensor>> {
    let mut results = Vec::with_capacity(operands.len());
    for operand in operands {
        results.push(call(operand)?);
    }
    Ok(results)
}
