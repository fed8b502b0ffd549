use std::slice;

use anyhow::Result;
use bench_worker::{Element, Harness, Load, Values, params::Permute, unsupported, with_values};
use hptt::{Complex32, Complex64, MemoryOrder};
use reference_shared::{hello, permutation, serve};

const NOTES: &[&str] = &[
    "HPTT plans inside each call, by its ESTIMATE method: the hptt crate offers no plan to keep.",
    "The hptt crate compiles HPTT for the host's CPU, but without its optional AVX kernels.",
];

fn main() -> Result<()> {
    serve(hello("hptt", NOTES), "permute", permute)
}

fn permute(load: &Load, harness: &mut Harness) -> Result<()> {
    let (pattern, source): (Permute, _) = (load.params()?, permutation::source(load)?);
    if !pattern.is_dense(with_values!(&source, |memory| memory.len()))? {
        return unsupported("HPTT takes no explicit strides");
    }
    let threads = if has_openmp() { load.threads } else { 1 };
    let (axes, shape, order) = (&pattern.axes, &pattern.shape, MemoryOrder::ColumnMajor);
    match source {
        Values::F32(from) => time(harness, threads, from.len(), |to| {
            hptt::transpose_f32(axes, 1.0, &from, shape, 0.0, to, threads, order)
        }),
        Values::F64(from) => time(harness, threads, from.len(), |to| {
            hptt::transpose_f64(axes, 1.0, &from, shape, 0.0, to, threads, order)
        }),
        Values::C32(from) => time(harness, threads, from.len(), |to| {
            let (one, zero) = (Complex32::ONE, Complex32::ZERO);
            hptt::transpose_c32(axes, one, &from, shape, zero, to, threads, false, order)
        }),
        Values::C64(from) => time(harness, threads, from.len(), |to| {
            let (one, zero) = (Complex64::ONE, Complex64::ZERO);
            hptt::transpose_c64(axes, one, &from, shape, zero, to, threads, false, order)
        }),
        _ => unsupported("HPTT has only floating-point types"),
    }
}

fn time<T: Element>(
    harness: &mut Harness,
    threads: usize,
    length: usize,
    transpose: impl Fn(&mut [T]) -> hptt::Result<()>,
) -> Result<()> {
    // SAFETY: the crate only hands the slice's address to HPTT, which with a beta of zero
    // writes every element and reads none.
    permutation::run(harness, threads, || unsafe {
        permutation::filled::<T>(length, |fresh| {
            Ok(transpose(slice::from_raw_parts_mut(
                fresh.as_mut_ptr().cast(),
                length,
            ))?)
        })
    })
}

/// Where the crate finds no OpenMP, it builds an HPTT that ignores the thread count.
fn has_openmp() -> bool {
    // SAFETY: the name ends in a zero, and the symbol is not called.
    !unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"omp_get_max_threads".as_ptr()) }.is_null()
}
