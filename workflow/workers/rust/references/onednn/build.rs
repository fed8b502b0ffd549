//! Links a pinned oneDNN and the OpenMP runtime beside it. The harness says where they are.

use std::env;

fn main() {
    let linux = env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux");
    for library in ["dnnl", if linux { "gomp" } else { "omp" }] {
        println!("cargo::rustc-link-lib=dylib={library}");
    }
    println!("cargo::rerun-if-env-changed=BENCH_LIBRARY_PATH");
    if let Ok(folder) = env::var("BENCH_LIBRARY_PATH") {
        // An old-style rpath outranks LD_LIBRARY_PATH, so no other release can step in.
        let old_style = if linux { "--disable-new-dtags," } else { "" };
        println!("cargo::rustc-link-search=native={folder}");
        println!("cargo::rustc-link-arg=-Wl,{old_style}-rpath,{folder}");
    }
}
