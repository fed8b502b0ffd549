//! The one timing loop of every Rust worker.

use std::{
    hint::black_box,
    mem,
    sync::Mutex,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::region;

/// The calls in a lap, and the times of the latest timing's laps.
/// It is global because a case keeps its clock to itself, and may run it on any thread.
static LAPS: Mutex<(usize, Vec<u64>)> = Mutex::new((0, Vec::new()));

/// Also returns the nanoseconds of each `lap` calls of the last timing that `time` makes.
pub fn in_laps<T>(lap: usize, time: impl FnOnce() -> T) -> (T, Vec<u64>) {
    LAPS.lock().unwrap().0 = lap;
    let result = time();
    (result, mem::take(&mut *LAPS.lock().unwrap()).1)
}

/// When the clock waits for a device.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// After every call.
    #[default]
    Latency,
    /// Once, before each interval's clock stops.
    Throughput,
}

/// Times calls, and holds what those of the latest interval returned.
///
/// [`crate::Timed`] serves most cases. One whose call borrows something that lives for a single
/// request, such as a session, keeps a clock of its own.
pub struct Clock<O> {
    pub mode: Mode,
    held: Vec<O>,
}

impl<O> Default for Clock<O> {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            held: Vec::new(),
        }
    }
}

impl<O> Clock<O> {
    /// The wall time of `calls` calls, in intervals of at most `hold`.
    /// `reset` runs before each interval's clock starts, and `wait` inside it, as the mode says.
    ///
    /// `reset` must itself wait for whatever it queues. A wait here would follow the freeing of
    /// the last interval's outputs, and that is when CUDA's pools give their memory back, so
    /// each interval would pay to map it again.
    pub fn time<S>(
        &mut self,
        calls: usize,
        hold: usize,
        state: &mut S,
        mut reset: impl FnMut(&mut S, usize) -> Result<()>,
        mut call: impl FnMut(&mut S) -> Result<O>,
        mut wait: impl FnMut(&mut S) -> Result<()>,
    ) -> Result<Duration> {
        ensure!(hold > 0, "hold must be at least 1");
        let each_call = self.mode == Mode::Latency;
        let mut interval = |calls: usize| -> Result<Duration> {
            self.held.clear();
            self.held.reserve(calls);
            reset(state, calls)?;

            region::clock_starts();
            let start = Instant::now();
            for _ in 0..calls {
                // Without black_box the optimiser may see that every call is the same, and make one.
                self.held.push(call(black_box(&mut *state))?);
                if each_call {
                    wait(state)?;
                }
            }
            if !each_call {
                wait(state)?;
            }
            black_box(&self.held);
            let elapsed = start.elapsed();
            region::clock_stops();
            Ok(elapsed)
        };
        let mut batch = |calls: usize| -> Result<Duration> {
            let starts = (0..calls).step_by(hold);
            starts.map(|done| interval(hold.min(calls - done))).sum()
        };
        let lap = LAPS.lock().unwrap().0;
        if lap == 0 {
            return batch(calls);
        }
        let laps = (0..calls)
            .step_by(lap)
            .map(|done| batch(lap.min(calls - done)));
        let laps = laps.collect::<Result<Vec<_>>>()?;
        LAPS.lock().unwrap().1 = laps.iter().map(|lap| lap.as_nanos() as u64).collect();
        Ok(laps.iter().sum())
    }

    pub fn last(&self) -> Result<&O> {
        self.held.last().context("no call has been timed")
    }
}
