//! The timed region: marks its ends, and observes it when a request asks for that.
//!
//! The replacement for criterion compiles this folder too, so it uses only the standard library.

pub mod allocator;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod sampler;

use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

// Only one thing is observed at a time, since counting would slow the allocations that are sampled.
const NOTHING: u8 = 0;
const ALLOCATIONS: u8 = 1;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
const STACKS: u8 = 2;

static WANTED: AtomicU8 = AtomicU8::new(NOTHING);
/// What is wanted, while a clock runs.
static OBSERVING: AtomicU8 = AtomicU8::new(NOTHING);

// Callgrind finds these two by the start of their names. One bench may link two criterions.
#[unsafe(export_name = concat!("bench_clock_starts_", env!("CARGO_PKG_VERSION_MINOR")))]
#[inline(never)]
pub extern "C" fn clock_starts() {
    OBSERVING.store(WANTED.load(SeqCst), SeqCst);
}

#[unsafe(export_name = concat!("bench_clock_stops_", env!("CARGO_PKG_VERSION_MINOR")))]
#[inline(never)]
pub extern "C" fn clock_stops() {
    OBSERVING.store(NOTHING, SeqCst);
}

/// Also returns, as JSON, what was seen inside the clocks that `call` ran.
pub fn observe<T>(what: &str, call: impl FnOnce() -> T) -> (T, String) {
    match what {
        "allocations" if allocator::is_installed() => {
            let (result, counts) = allocator::count(call);
            (result, counts.json())
        }
        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        "stacks" => {
            let (result, stacks) = sampler::sample(call);
            (result, format!(r#"{{"stacks":{stacks:?}}}"#))
        }
        _ => (call(), "null".into()),
    }
}

fn observing<T>(what: u8, call: impl FnOnce() -> T) -> T {
    WANTED.store(what, SeqCst);
    let result = call();
    WANTED.store(NOTHING, SeqCst);
    result
}

/// Marks `call` as a timed region, without timing it.
pub fn within<T>(call: impl FnOnce() -> T) -> T {
    clock_starts();
    let result = call();
    clock_stops();
    result
}
