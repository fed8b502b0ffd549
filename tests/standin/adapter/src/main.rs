//! Hands over to the scripted worker, with what was compiled into this binary.

use std::{env, os::unix::process::CommandExt, process::Command};

fn main() {
    let error = Command::new(env::var("PYTHON").unwrap())
        .arg(env::var("WORKER").unwrap())
        .arg(concat!("build=", env!("BENCH_BUILD")))
        .arg(format!("provider={}", tenferro_cpu::NAME))
        .exec();
    panic!("{error}");
}
