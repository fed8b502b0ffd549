use criterion::{Criterion, criterion_group, criterion_main};
use std::hint::black_box;

fn all(c: &mut Criterion) {
    let text = "The sum of a tensor and its transpose is symmetric in two axes. ".repeat(20);
    c.bench_function("keywords", |b| {
        b.iter(|| words::count_keywords(black_box(&text)))
    });
    c.bench_function("longest", |b| {
        b.iter(|| words::longest_word(black_box(&text)))
    });
}

criterion_group!(benches, all);
criterion_main!(benches);
