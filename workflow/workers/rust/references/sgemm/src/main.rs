use std::ffi::{CStr, c_char, c_int};

use anyhow::{Context, Result};
use bench_worker::Hello;
use reference_shared::{hello, linear, linear::Projection, serve};

const COLUMN_MAJOR: c_int = 102;
const AS_IT_IS: c_int = 111;
const TRANSPOSED: c_int = 112;

unsafe extern "C" {
    safe fn openblas_get_config() -> *const c_char;
    safe fn openblas_get_num_threads() -> c_int;
    fn cblas_sgemm(
        order: c_int,
        form_a: c_int,
        form_b: c_int,
        m: c_int,
        n: c_int,
        k: c_int,
        alpha: f32,
        a: *const f32,
        lda: c_int,
        b: *const f32,
        ldb: c_int,
        beta: f32,
        c: *mut f32,
        ldc: c_int,
    );
}

fn main() -> Result<()> {
    // SAFETY: OpenBLAS returns a static string, which only another such call would rewrite.
    let provider = unsafe { CStr::from_ptr(openblas_get_config()) }.to_str()?;
    let version = provider
        .split(' ')
        .nth(1)
        .context("OpenBLAS gives no version")?;
    let hello = Hello {
        version,
        provider,
        ..hello("openblas", &[])
    };
    serve(hello, "linear_into", |load, harness| {
        linear::run(
            load,
            harness,
            openblas_get_num_threads().try_into()?,
            multiply,
        )
    })
}

fn multiply(it: &mut Projection) {
    let [m, n, k] = [it.outer, it.length, it.inner]
        .map(|extent| c_int::try_from(extent).expect("an extent fits BLAS's integers"));
    let (a, b, c) = (
        it.weight.as_ptr(),
        it.values.as_ptr(),
        it.result.as_mut_ptr(),
    );
    // SAFETY: a projection's three matrices are dense, and have these extents.
    unsafe {
        cblas_sgemm(
            COLUMN_MAJOR,
            TRANSPOSED,
            AS_IT_IS,
            m,
            n,
            k,
            1.0,
            a,
            k,
            b,
            k,
            0.0,
            c,
            m,
        )
    }
}
