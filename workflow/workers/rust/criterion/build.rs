//! Sets `since_0_N` for each release of criterion up to the one that is replaced, and
//! `own_allocator` for a bench that has one.

fn main() {
    let release = match (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION_MAJOR")) {
        ("criterion", "0") => env!("CARGO_PKG_VERSION_MINOR").parse().unwrap(),
        ("criterion", _) => u32::MAX,
        // Another package under criterion's name, such as CodSpeed's, has the API of 0.5.
        _ => 5,
    };
    for minor in 4..=8 {
        println!("cargo:rustc-check-cfg=cfg(since_0_{minor})");
        if minor <= release {
            println!("cargo:rustc-cfg=since_0_{minor}");
        }
    }
    println!("cargo:rustc-check-cfg=cfg(own_allocator)");
    if std::env::var_os("BENCH_OWN_ALLOCATOR").is_some() {
        println!("cargo:rustc-cfg=own_allocator");
    }
    println!("cargo:rerun-if-env-changed=BENCH_OWN_ALLOCATOR");
    println!("cargo:rerun-if-changed=build.rs");
}
