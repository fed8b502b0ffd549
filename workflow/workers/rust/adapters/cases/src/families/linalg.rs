mod own;

use anyhow::{Result, bail};
use bench_worker::{Array, Device, Harness, Layout, Load, params, unsupported};

use super::Operation;
use crate::{
    api::{Engine, Extension, direct, eager, extension, traced, traits::*},
    calls::{self, Calls, exactly, method},
    routes,
    tenferro::tensor::TensorRead,
    tensors::{self, Convention},
};

const EXTENSIONS: &[Extension] = &[extension!(tenferro_linalg)];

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
    ("eig", eig),
    matrices!("eigh", |a| a.eigh()),
    ("eigvals", eigvals),
    matrices!("eigvalsh", |a| a.eigvalsh()),
    matrices!("inv", |a| a.inv()),
    ("lstsq", lstsq),
    ("lu", lu),
    ("lu_factor", lu_factor),
    ("lu_solve", lu_solve),
    matrices!("norm", |a| a.norm(None, Some(&[0, 1]), false)),
    ("pinv", pinv),
    matrices!("qr", |a| a.qr()),
    matrices!("slogdet", |a| a.slogdet()),
    matrices!("solve", |a, b| a.solve(b)),
    // On the left and lower; not transposed, and with the diagonal that is stored.
    matrices!("solve_triangular", |a, b| a
        .triangular_solve(b, true, true, false, false)),
    matrices!("svd", |a| a.svd()),
    matrices!("svd_full", |a| a.svd_full()),
    ("svdvals", svdvals),
];

fn eig(load: &Load, harness: &mut Harness) -> Result<()> {
    let calls = method!(general(load)?, |a| a.eig());
    calls.extensions(EXTENSIONS).time(load, harness)
}

fn eigvals(load: &Load, harness: &mut Harness) -> Result<()> {
    let calls = method!(general(load)?, |a| a.eigvals());
    calls.extensions(EXTENSIONS).time(load, harness)
}

/// The layout of an eigenproblem that need not be symmetric.
fn general(load: &Load) -> Result<Layout> {
    load.no_params()?;
    if load.device == Device::Cuda {
        return unsupported("on CUDA, tenferro solves only symmetric eigenproblems");
    }
    Layout::of_matrices(load)
}

fn lstsq(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    Calls::new(Layout::of_matrices(load)?)
        .eager(|s, inputs| {
            let [a, b] = exactly(inputs)?;
            Ok(eager!(s, a.lstsq(b))?)
        })
        .traced(|inputs| {
            let [a, b] = exactly(inputs)?;
            Ok(traced!(a.lstsq(b))?)
        })
        .extensions(EXTENSIONS)
        .time(load, harness)
}

fn svdvals(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    Calls::new(Layout::of_matrices(load)?)
        .direct(|e, inputs| {
            let [a] = exactly(inputs)?;
            Ok(direct!(e, a.svdvals())?)
        })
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
        convert: |mut results| {
            let mut axes = (0..results[0].shape.len()).collect::<Vec<_>>();
            axes.swap(0, 1);
            results[0] = results[0].clone().permuted(&axes);
            results.truncate(3);
            results
        },
        ..Layout::of_matrices(load)?.into()
    };
    method!(convention, |a| a.lu())
        .extensions(EXTENSIONS)
        .time(load, harness)
}

fn lu_factor(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    calls::only_direct(load)?;
    let (layout, [matrix]) = (Layout::of_matrices(load)?, load.operands()?);
    let mut engine = Engine::open(load)?;
    let matrix = tensors::tensor(&mut engine, layout.input(matrix)?)?;
    routes::direct(
        engine,
        load,
        harness,
        |e| own::with_backend(e, |backend| Ok(backend.lu_factor(&matrix)?)),
        |engine, factors| {
            let [packed, pivots, ..] = &factors[..] else {
                bail!("lu_factor gave no pivots");
            };
            let swaps = tensors::fetch(engine, TensorRead::from_tensor(pivots), |pivots| {
                // They are LAPACK's, counted from 1.
                let swaps = pivots
                    .as_slice::<i32>()?
                    .iter()
                    .map(|&row| i64::from(row) - 1);
                Ok(Array::from_vec(pivots.shape(), swaps.collect()))
            })?;
            let packed = tensors::array(engine, TensorRead::from_tensor(packed))?;
            Ok([packed, swaps]
                .map(|x| layout.output(x))
                .into_iter()
                .collect())
        },
    )
}

fn lu_solve(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    calls::only_direct(load)?;
    let (layout, mut engine) = (Layout::of_matrices(load)?, Engine::open(load)?);
    let inputs = tensors::inputs(&mut engine, load, layout)?;
    let [matrix, rhs] = exactly(&inputs)?;
    let factors = routes::aside(&mut engine, |e| {
        own::with_backend(e, |backend| Ok(backend.lu_factor(matrix)?))
    })?;
    let [packed, pivots, ..] = &factors[..] else {
        bail!("lu_factor gave no pivots");
    };
    routes::direct(
        engine,
        load,
        harness,
        |e| {
            own::with_backend(e, |backend| {
                Ok(backend.lu_solve_prepared(matrix, packed, pivots, rhs, false, false)?)
            })
        },
        |engine, solution| tensors::outputs(engine, [TensorRead::from_tensor(solution)], layout),
    )
}
