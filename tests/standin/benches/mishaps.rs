//! Every way for one id to go wrong, each between ids that must still be timed. It has its own main.

use criterion::{
    Criterion,
    measurement::{Measurement, ValueFormatter},
};
use spinner::work;

struct Cycles;

impl Measurement for Cycles {
    type Intermediate = ();
    type Value = u64;

    fn start(&self) {}
    fn end(&self, (): ()) -> u64 {
        1
    }
    fn add(&self, one: &u64, other: &u64) -> u64 {
        one + other
    }
    fn zero(&self) -> u64 {
        0
    }
    fn to_f64(&self, value: &u64) -> f64 {
        *value as f64
    }
    fn formatter(&self) -> &dyn ValueFormatter {
        unreachable!()
    }
}

fn main() {
    print!("{{\"ns\": an open line");
    let mut c = Criterion::default().configure_from_args();
    c.bench_function("twice", |b| b.iter(work));
    c.bench_function("panics", |b| b.iter(|| panic!("out of range")));
    c.bench_function("twice", |b| b.iter(|| println!("{{\"ns\": 1}}")));
    c.bench_function("hangs", |b| b.iter(std::thread::park));
    c.bench_function("aborts", |b| b.iter(std::process::abort));
    c.bench_function("asserts afterwards", |b| {
        b.iter(work);
        panic!("a wrong sum");
    });
    c.bench_function("no loop", |_| {});
    Criterion::default()
        .with_measurement(Cycles)
        .bench_function("cycles", |b| b.iter(work));
    c.bench_function("../a, \"b\" | <i>é</i>", |b| b.iter(work));
    c.final_summary();
}
