//! Counts of what a call asks of the allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    hint::black_box,
    sync::atomic::{
        AtomicBool, AtomicUsize,
        Ordering::{Relaxed, SeqCst},
    },
};

use anyhow::{Result, ensure};
use serde::Serialize;

static ON: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);

/// What one step allocated, on every thread. To grow a block counts as allocating its new size.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Allocated {
    pub step: &'static str,
    pub count: usize,
    pub bytes: usize,
}

/// The system's allocator, for an adapter's `#[global_allocator]`. Outside [`Counting::step`] it
/// adds one load of a flag.
pub struct Counting;

impl Counting {
    pub fn step<T>(step: &'static str, call: impl FnOnce() -> Result<T>) -> Result<(T, Allocated)> {
        let (_, probe) = counted(step, || black_box(Box::new(0_u8)));
        ensure!(probe.count > 0, "the counting allocator is not installed");
        let (result, allocated) = counted(step, call);
        Ok((result?, allocated))
    }
}

fn counted<T>(step: &'static str, call: impl FnOnce() -> T) -> (T, Allocated) {
    COUNT.store(0, SeqCst);
    BYTES.store(0, SeqCst);
    ON.store(true, SeqCst);
    let result = call();
    ON.store(false, SeqCst);
    let (count, bytes) = (COUNT.load(SeqCst), BYTES.load(SeqCst));
    (result, Allocated { step, count, bytes })
}

#[inline]
fn note(bytes: usize) {
    if ON.load(Relaxed) {
        COUNT.fetch_add(1, Relaxed);
        BYTES.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: each method hands its arguments to `System` unchanged. None is left to its default,
// which would lose calloc's untouched pages and realloc's growth in place.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size());
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size);
        unsafe { System.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    #[test]
    fn another_threads_allocations_count_and_earlier_ones_do_not() {
        // Far more than the tests that run beside this one allocate.
        const SIZE: usize = 1 << 26;
        let allocate = || drop(black_box(vec![0_u8; SIZE]));
        allocate();
        let (_, allocated) = Counting::step("", || Ok(thread::spawn(allocate).join())).unwrap();
        assert_eq!(allocated.bytes / SIZE, 1);
    }
}
