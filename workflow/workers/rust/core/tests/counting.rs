//! In a process of its own, since any other test's clock would end the region.

use std::{hint::black_box, thread};

use bench_worker::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn another_threads_allocations_count_and_earlier_ones_do_not() {
    // Far more than it takes to start a thread.
    const SIZE: usize = 1 << 26;
    let allocate = || drop(black_box(vec![0_u8; SIZE]));
    allocate();
    let (_, allocated) = Counting::step("", || Ok(thread::spawn(allocate).join())).unwrap();
    assert_eq!(allocated.bytes / SIZE, 1);
}
