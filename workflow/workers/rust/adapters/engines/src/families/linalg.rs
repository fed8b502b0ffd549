use anyhow::{Result, bail};
use bench_worker::{Array, Harness, Layout, Load, params};
use tenferro_cpu::CpuEngine;
use tenferro_linalg::{
    EagerSessionLinalgExt, LinalgBackend, TensorLinalgExt, TracedTensorLinalgExt,
};
use tenferro_tensor::TensorRead;

use super::Operation;
use crate::{
    calls::{self, Calls, method},
    routes,
    tensors::{self, Convention},
    traces::Extension,
};

const EXTENSIONS: &[Extension] = &[tenferro_linalg::extension_module::<CpuEngine>];

/// The table entry of a method on batches of matrices that has no parameters.
macro_rules! matrices {
    ($operation:literal, $($method:tt)+) => {
        ($operation, |load, harness| {
            load.no_params()?;
            method!(Layout::of_matrices(load)?, $($method)+)
                .extensions(EXTENSIONS)
                .time(load, harness)
        })
    };
}

pub const OPERATIONS: &[Operation] = &[
    matrices!("cholesky", |a| a.cholesky()),
    matrices!("det", |a| a.det()),
    matrices!("eig", |a| a.eig(), <[_; 2]>::from),
    matrices!("eigh", |a| a.eigh(), <[_; 2]>::from),
    matrices!("eigvals", |a| a.eigvals()),
    matrices!("eigvalsh", |a| a.eigvalsh()),
    matrices!("inv", |a| a.inv()),
    ("lstsq", lstsq),
    ("lu", lu),
    ("lu_factor", lu_factor),
    ("lu_solve", lu_solve),
    matrices!("norm", |a| a.norm(None, Some(&[0, 1]), false)),
    ("pinv", pinv),
    matrices!("qr", |a| a.qr(), <[_; 2]>::from),
    matrices!("slogdet", |a| a.slogdet(), <[_; 2]>::from),
    matrices!("solve", |a, b| a.solve(b)),
    // On the left and lower; not transposed, and with the diagonal that is stored.
    matrices!("solve_triangular", |a, b| a
        .triangular_solve(b, true, true, false, false)),
    matrices!("svd", |a| a.svd(), <[_; 3]>::from),
    matrices!("svd_full", |a| a.svd_full(), <[_; 3]>::from),
    ("svdvals", svdvals),
];

fn lstsq(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    load.operands::<2>()?;
    Calls::new(Layout::of_matrices(load)?)
        .eager(|s, x| Ok([s.lstsq(&x[0], &x[1])?]))
        .traced(|x| Ok([x[0].lstsq(&x[1])?]))
        .extensions(EXTENSIONS)
        .time(load, harness)
}

fn svdvals(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    load.operands::<1>()?;
    Calls::new(Layout::of_matrices(load)?)
        .direct(|engine, x| Ok([x[0].svdvals(engine)?]))
        .time(load, harness)
}

fn pinv(load: &Load, harness: &mut Harness) -> Result<()> {
    let layout = Layout::of_matrices(load)?;
    let Some(rtol) = load.params::<params::Pinv>()?.rtol else {
        let calls = method!(layout, |a| a.pinv());
        return calls.extensions(EXTENSIONS).time(load, harness);
    };
    let calls = method!(layout, |a| a.pinv_with_rtol(rtol));
    calls.extensions(EXTENSIONS).time(load, harness)
}

/// tenferro's P has P A = L U, and the permutation's sign comes fourth.
fn lu(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let convention = Convention {
        layout: Layout::of_matrices(load)?,
        convert: |mut results| {
            let mut axes = (0..results[0].shape.len()).collect::<Vec<_>>();
            axes.swap(0, 1);
            results[0] = results[0].clone().permuted(&axes);
            results.truncate(3);
            results
        },
    };
    method!(convention, |a| a.lu(), <[_; 4]>::from)
        .extensions(EXTENSIONS)
        .time(load, harness)
}

fn lu_factor(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let ("concrete-fresh" | "concrete-shared") = load.route() else {
        return calls::lacking(load);
    };
    let (layout, [matrix]) = (Layout::of_matrices(load)?, load.operands()?);
    let matrix = tensors::tensor(layout.input(matrix)?)?;
    routes::direct(
        load,
        harness,
        |engine| Ok(engine.lu_factor(&matrix)?),
        |factors| {
            let [packed, pivots, ..] = &factors[..] else {
                bail!("lu_factor gave no pivots");
            };
            // They are LAPACK's, counted from 1.
            let swaps = pivots
                .as_slice::<i32>()?
                .iter()
                .map(|&row| i64::from(row) - 1);
            let swaps = Array::from_vec(pivots.shape(), swaps.collect());
            let packed = tensors::array(TensorRead::from_tensor(packed))?;
            Ok([packed, swaps]
                .map(|x| layout.output(x))
                .into_iter()
                .collect())
        },
    )
}

fn lu_solve(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let (layout, [matrix, _]) = (Layout::of_matrices(load)?, load.operands()?);
    let factors = CpuEngine::serial().lu_factor(&tensors::tensor(layout.input(matrix)?)?)?;
    let [packed, pivots, ..] = &factors[..] else {
        bail!("lu_factor gave no pivots");
    };
    Calls::new(layout)
        .direct(|engine, x| {
            Ok([engine.lu_solve_prepared(&x[0], packed, pivots, &x[1], false, false)?])
        })
        .time(load, harness)
}
