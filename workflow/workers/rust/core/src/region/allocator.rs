//! Counts what the timed region asks of the allocator, on every thread.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    hint::black_box,
    sync::atomic::{
        AtomicIsize,
        Ordering::{Relaxed, SeqCst},
    },
};

use super::{ALLOCATIONS, OBSERVING, observing, within};

static COUNT: AtomicIsize = AtomicIsize::new(0);
static BYTES: AtomicIsize = AtomicIsize::new(0);
/// It is negative once the region has freed more than it allocated.
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// To grow a block counts as allocating its new size.
pub struct Counts {
    pub count: usize,
    pub bytes: usize,
    /// The most that was live at once, above what was live at the start.
    pub peak_bytes: usize,
}

impl Counts {
    pub fn json(&self) -> String {
        let (count, bytes, peak) = (self.count, self.bytes, self.peak_bytes);
        format!(r#"{{"count":{count},"bytes":{bytes},"peak_bytes":{peak}}}"#)
    }
}

pub fn count<T>(call: impl FnOnce() -> T) -> (T, Counts) {
    for counter in [&COUNT, &BYTES, &LIVE, &PEAK] {
        counter.store(0, SeqCst);
    }
    let result = observing(ALLOCATIONS, call);
    let read = |counter: &AtomicIsize| counter.load(SeqCst).unsigned_abs();
    let counts = Counts {
        count: read(&COUNT),
        bytes: read(&BYTES),
        peak_bytes: read(&PEAK),
    };
    (result, counts)
}

pub fn is_installed() -> bool {
    let (_, counts) = count(|| within(|| black_box(Box::new(0_u8))));
    counts.count > 0
}

/// The system's allocator, for a `#[global_allocator]`. While nothing is observed, it adds one
/// load of a flag.
pub struct Counting;

#[inline]
fn note(allocated: usize, freed: usize) {
    #[cold]
    fn add(allocated: isize, freed: isize) {
        if allocated > 0 {
            COUNT.fetch_add(1, Relaxed);
            BYTES.fetch_add(allocated, Relaxed);
        }
        let change = allocated - freed;
        PEAK.fetch_max(LIVE.fetch_add(change, Relaxed) + change, Relaxed);
    }

    if OBSERVING.load(Relaxed) == ALLOCATIONS {
        add(allocated as isize, freed as isize);
    }
}

// SAFETY: each method hands its arguments to `System` unchanged. None is left to its default,
// which would lose calloc's untouched pages and realloc's growth in place.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size(), 0);
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size(), 0);
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size, layout.size());
        unsafe { System.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(0, layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}
