//! The one timing loop of every Rust worker.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::Array;

/// What the last timed call gave.
#[derive(Default)]
pub struct Outputs {
    pub values: Vec<Array>,
    pub gradients: Vec<Array>,
}

impl FromIterator<Array> for Outputs {
    fn from_iter<I: IntoIterator<Item = Array>>(values: I) -> Self {
        Self {
            values: values.into_iter().collect(),
            gradients: Vec::new(),
        }
    }
}

/// A case that is ready to be timed.
pub trait Case {
    /// The wall time of `calls` finished calls, in clock intervals of at most `hold` calls.
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration>;

    /// As [`Case::time`], straight after `warm` calls that are not counted.
    /// A case that enters some scope to make its calls must enter it once for both.
    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        if warm > 0 {
            self.time(warm, hold)?;
        }
        self.time(calls, hold)
    }

    fn outputs(&mut self) -> Result<Outputs>;
}

type Reset<'a, S> = Box<dyn FnMut(&mut S, usize) -> Result<()> + 'a>;
type Wait<'a, S> = Box<dyn FnMut(&mut S) -> Result<()> + 'a>;

/// A call, with the state `S` that it changes and a way to read what it returns.
///
/// The call's type is a parameter so that it is inlined into the loop.
pub struct Timed<'a, S, O, Call, Read> {
    state: S,
    call: Call,
    read: Read,
    reset: Option<Reset<'a, S>>,
    wait: Option<Wait<'a, S>>,
    held: Vec<O>,
}

impl<'a, S, O, Call, Read> Timed<'a, S, O, Call, Read>
where
    Call: FnMut(&mut S) -> Result<O>,
    Read: FnMut(&mut S, &O) -> Result<Outputs>,
{
    pub fn new(state: S, call: Call, read: Read) -> Self {
        Self {
            state,
            call,
            read,
            reset: None,
            wait: None,
            held: Vec::new(),
        }
    }

    /// Runs before each interval, outside the clock, to renew what so many calls consume.
    pub fn reset(mut self, reset: impl FnMut(&mut S, usize) -> Result<()> + 'a) -> Self {
        self.reset = Some(Box::new(reset));
        self
    }

    /// Runs before the clock stops, for a library whose calls return before they finish.
    pub fn wait(mut self, wait: impl FnMut(&mut S) -> Result<()> + 'a) -> Self {
        self.wait = Some(Box::new(wait));
        self
    }

    fn interval(&mut self, calls: usize) -> Result<Duration> {
        self.held.clear();
        self.held.reserve(calls);
        if let Some(reset) = &mut self.reset {
            reset(&mut self.state, calls)?;
        }

        let start = Instant::now();
        for _ in 0..calls {
            // Without black_box the optimiser may see that every call is the same, and make one.
            self.held.push((self.call)(black_box(&mut self.state))?);
        }
        if let Some(wait) = &mut self.wait {
            wait(&mut self.state)?;
        }
        black_box(&self.held);
        Ok(start.elapsed())
    }
}

impl<S, O, Call, Read> Case for Timed<'_, S, O, Call, Read>
where
    Call: FnMut(&mut S) -> Result<O>,
    Read: FnMut(&mut S, &O) -> Result<Outputs>,
{
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        ensure!(calls > 0 && hold > 0, "calls and hold must be at least 1");
        (0..calls)
            .step_by(hold)
            .map(|done| self.interval(hold.min(calls - done)))
            .sum()
    }

    fn outputs(&mut self) -> Result<Outputs> {
        let last = self.held.last().context("no call has been timed")?;
        (self.read)(&mut self.state, last)
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::RefCell, thread};

    use super::*;

    const PAUSE: Duration = Duration::from_millis(50);

    fn nothing<S, O>(_: &mut S, _: &O) -> Result<Outputs> {
        Ok(Outputs::default())
    }

    #[test]
    fn fault_01_work_that_finishes_later_is_inside_the_clock() {
        let launch = |running: &mut Vec<_>| {
            running.push(thread::spawn(|| thread::sleep(PAUSE)));
            Ok(())
        };
        let mut case = Timed::new(Vec::new(), launch, nothing).wait(|running| {
            running.drain(..).for_each(|work| work.join().unwrap());
            Ok(())
        });
        assert!(case.time(1, 1).unwrap() >= PAUSE);
    }

    struct OnDrop<F: Fn()>(F);

    impl<F: Fn()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            (self.0)()
        }
    }

    #[test]
    fn outputs_live_until_their_interval_ends() {
        let events = RefCell::new(String::new());
        let log = |event| events.borrow_mut().push(event);
        let call = |_: &mut ()| {
            log('c');
            Ok(OnDrop(move || log('d')))
        };
        let mut case = Timed::new((), call, nothing).reset(|_, _| {
            log('R');
            Ok(())
        });
        case.time(5, 2).unwrap();
        assert_eq!(*events.borrow(), "RccddRccddRc");
    }

    #[test]
    fn warm_calls_come_first_in_their_own_intervals_and_are_not_counted() {
        let call = |events: &mut String| {
            if events.matches('c').count() < 3 {
                thread::sleep(PAUSE);
            }
            events.push('c');
            Ok(())
        };
        let mut case = Timed::new(String::new(), call, nothing).reset(|events, _| {
            events.push('R');
            Ok(())
        });
        assert!(case.time_after(3, 2, 2).unwrap() < PAUSE);
        assert_eq!(case.state, "RccRcRcc");
    }

    #[test]
    fn resetting_and_freeing_are_outside_the_clock() {
        let call = |_: &mut ()| Ok(OnDrop(|| thread::sleep(PAUSE)));
        let mut case = Timed::new((), call, nothing).reset(|_, _| {
            thread::sleep(PAUSE);
            Ok(())
        });
        assert!(case.time(2, 1).unwrap() < PAUSE);
    }
}
