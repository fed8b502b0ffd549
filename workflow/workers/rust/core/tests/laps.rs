//! In a process of its own, since any other test's clock would record its laps too.

use std::{thread, time::Duration};

use bench_worker::{Case, Outputs, Timed, in_laps};

#[test]
fn a_stall_shows_in_its_own_lap_and_the_laps_make_up_the_time() {
    const STALL: Duration = Duration::from_millis(200);
    let call = |made: &mut usize| {
        *made += 1;
        thread::sleep(if *made == 11 { STALL } else { Duration::ZERO });
        Ok(())
    };
    let mut case = Timed::new(0, call, |_, _| Ok(Outputs::default()));
    let (time, laps_ns) = in_laps(4, || case.time_after(3, 12, 3));
    let stalled = laps_ns.iter().map(|&ns| ns >= STALL.as_nanos() as u64);
    assert_eq!(stalled.collect::<Vec<_>>(), [false, true, false]);
    let total = Duration::from_nanos(laps_ns.iter().sum());
    assert_eq!(total, time.unwrap());
}
