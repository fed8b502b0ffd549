//! Enough of criterion for plain `cargo bench` to run a bench's `main`. It times nothing.

pub struct Criterion;
pub struct Bencher;

impl Criterion {
    pub fn bench_function(&mut self, id: &str, _: impl FnMut(&mut Bencher)) {
        println!("{id}");
    }
}

impl Bencher {
    pub fn iter<T>(&mut self, _: impl FnMut() -> T) {}
}

#[macro_export]
macro_rules! criterion_group {
    ($name:ident, $target:path) => {
        fn $name() {
            $target(&mut $crate::Criterion)
        }
    };
}

#[macro_export]
macro_rules! criterion_main {
    ($group:path) => {
        fn main() {
            $group()
        }
    };
}
