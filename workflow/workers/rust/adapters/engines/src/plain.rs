//! Loops written by hand, with which benchmarks/harness.py compares the harness's figures.
//!
//! `worker CASE CALLS` prints the nanoseconds per call of each of its batches. Apart from
//! `empty`, which is the timing loop around nothing, they share no code with what they check.

use std::{hint::black_box, time::Instant};

use anyhow::{Result, bail};
use bench_worker::{Case, Outputs, Timed};
use tenferro_cpu::CpuEngine;
use tenferro_einsum::ConcreteEinsumPlan;
use tenferro_linalg::TensorLinalgExt;
use tenferro_runtime::TensorSessionOpsExt;
use tenferro_tensor::Tensor;

const WARMUPS: usize = 3;
const BATCHES: usize = 3;

pub fn main(arguments: &[String]) -> Result<()> {
    let [case, calls] = arguments else {
        bail!("usage: worker [CASE CALLS]");
    };
    let calls = calls.parse()?;
    let engine = &mut CpuEngine::serial();
    match case.as_str() {
        "empty" => empty(calls),
        "add_16" => {
            let (lhs, rhs) = (filled(&[16])?, filled(&[16])?);
            repeat(calls, || Ok(lhs.add(&rhs, engine)?))
        }
        "sum_256" => {
            let values = filled(&[256])?;
            repeat(calls, || Ok(values.reduce_sum(None, engine)?))
        }
        "solve_4" => {
            let (matrix, rhs) = (filled(&[4, 4])?, filled(&[4, 1])?);
            repeat(calls, || Ok(matrix.solve(&rhs, engine)?))
        }
        "matmul_4" | "matmul_16" => {
            let n = if case == "matmul_4" { 4 } else { 16 };
            let (lhs, rhs) = (filled(&[n, n])?, filled(&[n, n])?);
            let plan = ConcreteEinsumPlan::prepare([&lhs, &rhs], "ij,jk->ik")?;
            repeat(calls, || Ok(plan.execute([&lhs, &rhs], engine)?))
        }
        _ => bail!("no plain loop is called {case}"),
    }
}

fn filled(shape: &[usize]) -> Result<Tensor> {
    let values = (1..=shape.iter().product()).map(|at: usize| ((at * at) as f64).sin());
    Ok(Tensor::from_vec_col_major(shape, values.collect())?)
}

fn repeat(calls: usize, mut call: impl FnMut() -> Result<Tensor>) -> Result<()> {
    let mut outputs = Vec::with_capacity(calls);
    for batch in 0..WARMUPS + BATCHES {
        outputs.clear();
        let start = Instant::now();
        for _ in 0..calls {
            outputs.push(call()?);
        }
        let time = start.elapsed();
        black_box(&outputs);
        if batch >= WARMUPS {
            println!("{}", time.as_nanos() as f64 / calls as f64);
        }
    }
    Ok(())
}

fn empty(calls: usize) -> Result<()> {
    let mut case = Timed::new(0_u64, |state| Ok(*state), |_, _| Ok(Outputs::default()));
    for batch in 0..WARMUPS + BATCHES {
        let time = case.time(calls, 1024)?;
        if batch >= WARMUPS {
            println!("{}", time.as_nanos() as f64 / calls as f64);
        }
    }
    Ok(())
}
