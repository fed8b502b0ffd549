//! One id for each of criterion's timing loops.

use std::time::Instant;

use criterion::{BatchSize, Criterion, black_box, criterion_group, criterion_main};

fn loops(c: &mut Criterion) {
    let values = peer::numbers(256);
    c.bench_function("iter", |b| b.iter(|| peer::words(black_box(&values[..16]))));
    c.bench_function("iter_batched", |b| {
        b.iter_batched(|| values.clone(), peer::sorted, BatchSize::SmallInput)
    });
    c.bench_function("iter_batched_ref", |b| {
        b.iter_batched_ref(
            || values.clone(),
            |own| peer::accumulate(own),
            BatchSize::SmallInput,
        )
    });
    c.bench_function("iter_with_large_drop", |b| {
        b.iter_with_large_drop(|| peer::words(black_box(&values[..16])))
    });
    c.bench_function("iter_custom", |b| {
        b.iter_custom(|calls| {
            let started = Instant::now();
            for _ in 0..calls {
                black_box(peer::checksum(black_box(&values)));
            }
            started.elapsed()
        })
    });
}

criterion_group!(group, loops);
criterion_main!(group);
