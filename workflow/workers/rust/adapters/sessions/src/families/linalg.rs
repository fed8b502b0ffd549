use anyhow::{Context, Result, anyhow};
use bench_worker::{Array, Harness, Layout, Load, params};
use tenferro_cpu::{CpuBackend, with_cpu_exec_session};
use tenferro_linalg::{
    EagerTensorLinalgExt, LinalgBackend, TensorLinalgExt, TracedTensorLinalgExt,
};
use tenferro_tensor::{BackendSession, Tensor};

use super::Operation;
use crate::{
    forms::{Forms, eager_and_traced, method},
    scopes, tensors,
    traces::Extension,
};

/// An operation of so many inputs and no parameters, which is a method of the first input.
macro_rules! plain {
    ($inputs:literal, $($call:tt)*) => {
        |load, harness| {
            load.no_params()?;
            method!(forms(load, $inputs)?, $($call)*).serve(load, harness)
        }
    };
}

pub const OPERATIONS: &[Operation] = &[
    ("cholesky", plain!(1, |x| cholesky())),
    ("det", plain!(1, |x| det())),
    ("eig", plain!(1, |x| eig())),
    ("eigh", plain!(1, |x| eigh())),
    ("eigvals", plain!(1, |x| eigvals())),
    ("eigvalsh", plain!(1, |x| eigvalsh())),
    ("inv", plain!(1, |x| inv())),
    ("lstsq", lstsq),
    ("lu", lu),
    ("lu_factor", lu_factor),
    ("lu_solve", lu_solve),
    ("norm", plain!(1, |x| norm(None, Some(&[0, 1]), false))),
    ("pinv", pinv),
    ("qr", plain!(1, |x| qr())),
    ("slogdet", plain!(1, |x| slogdet())),
    ("solve", plain!(2, |x| solve(&x[1]))),
    // From the left, lower, not transposed, and with the diagonal that it has.
    (
        "solve_triangular",
        plain!(2, |x| triangular_solve(&x[1], true, true, false, false)),
    ),
    ("svd", plain!(1, |x| svd())),
    ("svd_full", plain!(1, |x| svd_full())),
    ("svdvals", svdvals),
];

const EXTENSIONS: &[Extension] = &[tenferro_linalg::extension_module::<CpuBackend>];

fn forms<'a, const N: usize>(load: &Load, inputs: usize) -> Result<Forms<'a, N>> {
    Ok(Forms::new(inputs, Layout::of_matrices(load)?).extensions(EXTENSIONS))
}

fn lstsq(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    eager_and_traced!(forms(load, 2)?, |x| x[0].lstsq(&x[1])).serve(load, harness)
}

fn pinv(load: &Load, harness: &mut Harness) -> Result<()> {
    match load.params::<params::Pinv>()?.rtol {
        Some(rtol) => method!(forms(load, 1)?, |x| pinv_with_rtol(rtol)).serve(load, harness),
        None => method!(forms(load, 1)?, |x| pinv()).serve(load, harness),
    }
}

fn svdvals(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let forms = forms(load, 1)?.direct(|session, x| x[0].svdvals(session));
    forms.serve(load, harness)
}

/// tenferro's P has P A = L U, and a parity follows the factors.
fn lu(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let forms = forms(load, 1)?.amend(|results| {
        results.truncate(3);
        let pivots = results.remove(0);
        let axes = [1, 0].into_iter().chain(2..pivots.shape.len());
        results.insert(0, pivots.permuted(&axes.collect::<Vec<_>>()));
        Ok(())
    });
    method!(forms, |x| lu()).serve(load, harness)
}

/// tenferro counts rows from 1, and a parity follows the swaps.
fn lu_factor(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let forms = forms(load, 1)?.amend(|results| {
        results.truncate(2);
        let swaps = results[1].as_slice::<i64>()?.iter().map(|row| row - 1);
        results[1] = Array::from_vec(&results[1].shape, swaps.collect());
        Ok(())
    });
    forms
        .direct(|session, x| factor(session, &x[0]))
        .serve(load, harness)
}

fn lu_solve(load: &Load, harness: &mut Harness) -> Result<()> {
    load.no_params()?;
    let [matrix, _] = tensors::operands(load, Layout::of_matrices(load)?)?;
    let (packed, swaps, _) = scopes::aside(|session| factor(session, &matrix))?;
    let forms = forms(load, 2)?.direct(|session, x| {
        let (transposed, conjugated) = (false, false);
        on_backend(session, |backend| {
            backend.lu_solve_prepared(&x[0], &packed, &swaps, &x[1], transposed, conjugated)
        })
    });
    forms.serve(load, harness)
}

fn factor(session: &mut dyn BackendSession, matrix: &Tensor) -> Result<(Tensor, Tensor, Tensor)> {
    let results = on_backend(session, |backend| backend.lu_factor(matrix))?;
    let results = <[_; 3]>::try_from(results);
    Ok(results
        .map_err(|all| anyhow!("lu_factor gave {} results", all.len()))?
        .into())
}

/// The packed LU is offered only by the backend under a session.
fn on_backend<T>(
    session: &mut dyn BackendSession,
    call: impl FnOnce(&mut dyn LinalgBackend) -> tenferro_tensor::Result<T>,
) -> Result<T> {
    let result = with_cpu_exec_session(session, |backend| call(backend));
    Ok(result.context("not a CPU session")??)
}
