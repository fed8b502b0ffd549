//! A bench of the usual kind: a few functions, each at a few sizes.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

fn sizes(c: &mut Criterion) {
    let mut group = c.benchmark_group("sizes");
    for count in [16, 256, 4096] {
        let values = peer::numbers(count);
        let id = |name| BenchmarkId::new(name, count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_with_input(id("checksum"), &values, |b, values| {
            b.iter(|| peer::checksum(criterion::black_box(values)))
        });
        group.bench_with_input(id("words"), &values, |b, values| {
            b.iter(|| peer::words(values))
        });
        group.bench_with_input(id("histogram"), &values, |b, values| {
            b.iter(|| peer::histogram(values))
        });
        group.bench_with_input(id("sorted"), &values, |b, values| {
            b.iter_batched(|| values.clone(), peer::sorted, BatchSize::SmallInput)
        });
    }
}

criterion_group!(group, sizes);
criterion_main!(group);
