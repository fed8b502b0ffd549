//! Each part has its own power of two, so a row's time says which parts were inside the clock.

use std::{thread, time::Duration};

use criterion::{
    BatchSize, BenchmarkId, Criterion, Throughput, async_executor::AsyncExecutor, criterion_group,
    criterion_main,
};
use spinner::spin;

struct Input;
struct Output;

impl Drop for Input {
    fn drop(&mut self) {
        spin(20);
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        spin(40);
    }
}

fn setup() -> Input {
    spin(80);
    Input
}

fn routine() -> Output {
    spin(10);
    Output
}

struct Polling;

impl AsyncExecutor for Polling {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        match std::pin::pin!(future).poll(&mut context) {
            std::task::Poll::Ready(value) => value,
            std::task::Poll::Pending => unreachable!(),
        }
    }
}

fn loops(c: &mut Criterion) {
    c.bench_function("iter", |b| b.iter(routine));
    c.bench_function("iter_batched", |b| {
        b.iter_batched(setup, |_input| routine(), BatchSize::LargeInput)
    });
    c.bench_function("iter_batched_ref", |b| {
        b.iter_batched_ref(setup, |_| routine(), BatchSize::NumIterations(3))
    });
    c.bench_function("iter_with_setup", |b| {
        b.iter_with_setup(setup, |_input| routine())
    });
    c.bench_function("iter_with_large_drop", |b| b.iter_with_large_drop(routine));
    c.bench_function("iter_custom", |b| {
        b.iter_custom(|calls| {
            spin(calls);
            Duration::from_micros(160 * calls)
        })
    });
    c.bench_function("async", |b| {
        b.to_async(Polling).iter(|| async { routine() })
    });
    c.bench_function("on another thread", |b| {
        thread::scope(|scope| scope.spawn(|| b.iter(routine)).join().unwrap())
    });
}

fn rates(c: &mut Criterion) {
    let mut group = c.benchmark_group("rate");
    for (name, throughput) in [
        ("bytes", Throughput::Bytes(500)),
        ("items", Throughput::Elements(5)),
    ] {
        group.throughput(throughput);
        group.bench_with_input(BenchmarkId::new(name, 50), &50, |b, &us| {
            b.iter(|| spin(us))
        });
    }
}

criterion_group!(plain, loops);
criterion_group! {
    name = configured;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(60));
    targets = rates
}
criterion_main!(plain, configured);
