//! Samples the stacks of the timed region, at each tick of CPU time on any thread.

use std::{
    ptr,
    slice::Iter,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{OBSERVING, observing};

const SIGPROF: i32 = 27;
const ITIMER_PROF: i32 = 2;
const END_OF_STACK: i32 = 5;
const MOST_SAMPLES: usize = 512;
const DEEPEST: usize = 96;

// A signal handler may not allocate. A zero ends a stack.
static STACKS: [[AtomicUsize; DEEPEST]; MOST_SAMPLES] =
    [const { [const { AtomicUsize::new(0) }; DEEPEST] }; MOST_SAMPLES];
static TICKS: AtomicUsize = AtomicUsize::new(0);

struct Walk {
    free: Iter<'static, AtomicUsize>,
    past_the_handler: bool,
}

type Visit = extern "C" fn(frame: *mut u8, walk: *mut u8) -> i32;

unsafe extern "C" {
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    fn setitimer(which: i32, new: *const [i64; 4], old: *mut [i64; 4]) -> i32;
    fn _Unwind_Backtrace(visit: Visit, walk: *mut u8) -> i32;
    fn _Unwind_GetIPInfo(frame: *mut u8, interrupted: *mut i32) -> usize;
}

/// One stack per tick, with the addresses of its instructions, the innermost first. If there were
/// more ticks than the buffer holds, an even choice from all of them is repeated.
pub fn sample<T>(call: impl FnOnce() -> T) -> (T, Vec<Vec<usize>>) {
    // The unwinder takes locks when it is first used, which the handler must not.
    walk(&[]);
    TICKS.store(0, Relaxed);
    // SAFETY: the handler only unwinds, and stores atomics.
    unsafe { signal(SIGPROF, on_tick) };
    set_timer(1000);
    let result = observing(super::STACKS, call);
    set_timer(0);
    let addresses = |stack: &[AtomicUsize; DEEPEST]| {
        let all = stack.iter().map(|address| address.load(Relaxed));
        all.take_while(|&address| address != 0).collect()
    };
    let taken = STACKS.iter().cycle().take(TICKS.load(Relaxed));
    (result, taken.map(addresses).collect())
}

fn set_timer(microseconds: i64) {
    let period_and_first = [0, microseconds, 0, microseconds];
    // SAFETY: that is the layout of an `itimerval` on 64-bit Linux.
    unsafe { setitimer(ITIMER_PROF, &period_and_first, ptr::null_mut()) };
}

extern "C" fn on_tick(_: i32) {
    if OBSERVING.load(Relaxed) != super::STACKS {
        return;
    }
    // Reservoir sampling: each tick is as likely as any other to be in the buffer at the end.
    let tick = TICKS.fetch_add(1, Relaxed);
    let scrambled = (tick as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    let place = if tick < MOST_SAMPLES {
        tick
    } else {
        ((scrambled * (tick as u64 + 1)) >> 32) as usize
    };
    if let Some(stack) = STACKS.get(place) {
        stack.iter().for_each(|address| address.store(0, Relaxed));
        walk(stack);
    }
}

fn walk(stack: &'static [AtomicUsize]) {
    let mut walk = Walk {
        free: stack.iter(),
        past_the_handler: false,
    };
    // SAFETY: `visit` takes the pointer for a `Walk`, which outlives the call.
    unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
}

extern "C" fn visit(frame: *mut u8, walk: *mut u8) -> i32 {
    let mut interrupted = 0;
    // SAFETY: both pointers come from `_Unwind_Backtrace`.
    let (address, walk) = unsafe {
        let address = _Unwind_GetIPInfo(frame, &mut interrupted);
        (address, &mut *walk.cast::<Walk>())
    };
    walk.past_the_handler |= interrupted != 0;
    if !walk.past_the_handler {
        return 0;
    }
    let Some(slot) = walk.free.next() else {
        return END_OF_STACK;
    };
    // A caller's address is that of the instruction after its call.
    let inside = address.saturating_sub(usize::from(interrupted == 0));
    slot.store(inside, Relaxed);
    0
}
