//! Links the BLAS that a feature names. The harness says where its pinned copy is.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=BENCH_LIBRARY_PATH");
    for (feature, library) in [
        ("BLAS_ACCELERATE", "framework=Accelerate"),
        ("BLAS_MKL", "dylib=mkl_rt"),
        ("BLAS_OPENBLAS", "dylib=openblas"),
    ] {
        if env::var_os(format!("CARGO_FEATURE_{feature}")).is_some() {
            println!("cargo::rustc-link-lib={library}");
        }
    }
    if let Ok(folder) = env::var("BENCH_LIBRARY_PATH") {
        println!("cargo::rustc-link-search=native={folder}");
        // An old-style rpath outranks LD_LIBRARY_PATH, so the host's own BLAS cannot step in.
        if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
            println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags");
        }
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
