//! What the scheduler and the allocator must be told, so that short turns time as criterion's do.

use std::{env, hint::black_box};

/// Room for 4096 CPUs.
type Mask = [u64; 64];

/// Keeps a thread on the harness's CPU between a reply and the next request.
///
/// It would otherwise wake on any idle CPU, with cold caches and at that CPU's own speed. The
/// bench's code always runs with its own mask, so its threads may still use every CPU.
pub struct WaitingPlace {
    cpu: Option<usize>,
    own: Option<Mask>,
}

impl WaitingPlace {
    pub fn from_env() -> Self {
        let cpu = env::var("BENCH_CPU").ok().and_then(|cpu| cpu.parse().ok());
        Self { cpu, own: None }
    }

    pub fn enter(&mut self) {
        let (Some(cpu), Some(own)) = (self.cpu, mask()) else {
            return;
        };
        let (word, bit) = (cpu / 64, 1 << (cpu % 64));
        // A bench that has pinned this thread elsewhere keeps it there.
        if own.get(word).is_some_and(|bits| bits & bit != 0) {
            let mut only = [0; 64];
            only[word] = bit;
            set_mask(&only);
            self.own.get_or_insert(own);
        }
    }

    pub fn leave(&mut self) {
        if let Some(own) = self.own.take() {
            set_mask(&own);
        }
    }
}

#[cfg(target_os = "linux")]
extern "C" {
    fn sched_getaffinity(thread: i32, bytes: usize, mask: *mut Mask) -> i32;
    fn sched_setaffinity(thread: i32, bytes: usize, mask: *const Mask) -> i32;
}

#[cfg(target_os = "linux")]
fn mask() -> Option<Mask> {
    let mut mask = [0; 64];
    // SAFETY: the mask has that many bytes.
    (unsafe { sched_getaffinity(0, size_of::<Mask>(), &mut mask) } == 0).then_some(mask)
}

#[cfg(target_os = "linux")]
fn set_mask(mask: &Mask) {
    // SAFETY: the mask has that many bytes.
    let status = unsafe { sched_setaffinity(0, size_of::<Mask>(), mask) };
    assert_eq!(status, 0, "the thread's CPUs could not be set");
}

#[cfg(not(target_os = "linux"))]
fn mask() -> Option<Mask> {
    None
}

#[cfg(not(target_os = "linux"))]
fn set_mask(_: &Mask) {}

/// Leaves the allocator as criterion's warm-up and analysis do.
///
/// glibc keeps freed memory up to twice the largest block that it has seen freed, if that is under
/// 32 MiB. It returns the rest to the system, and the next batch then pays a fault for each page.
pub fn free_blocks_up_to(bytes: usize) {
    const ANALYSIS: usize = 800_000;
    const LARGEST: usize = 31 << 20;
    drop(black_box(Vec::<u8>::with_capacity(
        bytes.clamp(ANALYSIS, LARGEST),
    )));
}
