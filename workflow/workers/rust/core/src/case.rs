//! What the request loop asks of a case, and the usual way to make one.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::{Array, Clock, Mode};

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

const NEVER_WAITS: &str = "this case does not wait for the device, so its time would be false";

/// A case that is ready to be timed.
pub trait Case {
    /// The wall time of `calls` finished calls, in clock intervals of at most `hold` calls.
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration>;

    /// As [`Case::time`], straight after `warm` calls that are not counted.
    /// A case that enters some scope to make its calls must enter it once for both.
    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        self.time(warm, hold)?;
        self.time(calls, hold)
    }

    /// Comes before each timing on a device, which only a case that waits for it may accept.
    fn set_mode(&mut self, _: Mode) -> Result<()> {
        bail!(NEVER_WAITS)
    }

    fn outputs(&mut self) -> Result<Outputs>;
}

/// Gives each call an interval of its own, for a case whose `reset` serves only one call.
pub struct Singly<C>(pub C);

impl<C: Case> Case for Singly<C> {
    fn time(&mut self, calls: usize, _: usize) -> Result<Duration> {
        self.0.time(calls, 1)
    }

    fn time_after(&mut self, warm: usize, calls: usize, _: usize) -> Result<Duration> {
        self.0.time_after(warm, calls, 1)
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.0.set_mode(mode)
    }

    fn outputs(&mut self) -> Result<Outputs> {
        self.0.outputs()
    }
}

type NoReset<S> = fn(&mut S, usize) -> Result<()>;
type NoWait<S> = fn(&mut S) -> Result<()>;

/// A call, with the state `S` that it changes and a way to read what it returns.
///
/// The closures' types are parameters so that the call is inlined into the loop, and so that
/// the case is `Send` whenever they are.
pub struct Timed<S, O, Call, Read, Reset = NoReset<S>, Wait = NoWait<S>> {
    state: S,
    call: Call,
    read: Read,
    reset: Reset,
    wait: Wait,
    waits: bool,
    clock: Clock<O>,
}

impl<S, O, Call, Read> Timed<S, O, Call, Read>
where
    Call: FnMut(&mut S) -> Result<O>,
    Read: FnMut(&mut S, &O) -> Result<Outputs>,
{
    pub fn new(state: S, call: Call, read: Read) -> Self {
        let mut clock = Clock::default();
        // The wait that does nothing is a function pointer, which no call should pay for.
        clock.mode = Mode::Throughput;
        Self {
            state,
            call,
            read,
            reset: |_, _| Ok(()),
            wait: |_| Ok(()),
            waits: false,
            clock,
        }
    }
}

impl<S, O, Call, Read, Reset, Wait> Timed<S, O, Call, Read, Reset, Wait> {
    /// Runs before each interval, outside the clock, to renew what so many calls consume.
    /// It must leave nothing running on a device.
    pub fn reset<F>(self, reset: F) -> Timed<S, O, Call, Read, F, Wait>
    where
        F: FnMut(&mut S, usize) -> Result<()>,
    {
        Timed {
            state: self.state,
            call: self.call,
            read: self.read,
            reset,
            wait: self.wait,
            waits: self.waits,
            clock: self.clock,
        }
    }

    /// Runs inside the clock, for a library whose calls return before they finish.
    pub fn wait<F>(self, wait: F) -> Timed<S, O, Call, Read, Reset, F>
    where
        F: FnMut(&mut S) -> Result<()>,
    {
        Timed {
            state: self.state,
            call: self.call,
            read: self.read,
            reset: self.reset,
            wait,
            waits: true,
            clock: Clock::default(),
        }
    }
}

impl<S, O, Call, Read, Reset, Wait> Case for Timed<S, O, Call, Read, Reset, Wait>
where
    Call: FnMut(&mut S) -> Result<O>,
    Read: FnMut(&mut S, &O) -> Result<Outputs>,
    Reset: FnMut(&mut S, usize) -> Result<()>,
    Wait: FnMut(&mut S) -> Result<()>,
{
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        let (reset, call, wait) = (&mut self.reset, &mut self.call, &mut self.wait);
        self.clock
            .time(calls, hold, &mut self.state, reset, call, wait)
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        ensure!(self.waits, NEVER_WAITS);
        self.clock.mode = mode;
        Ok(())
    }

    fn outputs(&mut self) -> Result<Outputs> {
        (self.read)(&mut self.state, self.clock.last()?)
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

    fn log(events: &mut String, event: char) -> Result<()> {
        events.push(event);
        Ok(())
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

    #[test]
    fn latency_waits_after_every_call_and_throughput_once_an_interval() {
        let events = |mode| {
            let case = Timed::new(String::new(), |events| log(events, 'c'), nothing);
            let case = case.wait(|events| log(events, 'w'));
            let mut case = case.reset(|events, _| log(events, 'R'));
            case.set_mode(mode).unwrap();
            case.time(3, 2).unwrap();
            case.state
        };
        assert_eq!(events(Mode::Latency), "RcwcwRcw");
        assert_eq!(events(Mode::Throughput), "RccwRcw");
    }

    #[test]
    fn only_a_case_that_waits_has_anything_between_its_calls() {
        let mut case = Timed::new(String::new(), |events| log(events, 'c'), nothing);
        case.wait = |events| log(events, '-');
        case.time(3, 3).unwrap();
        let mut case = case.wait(|events| log(events, 'w'));
        case.time(2, 2).unwrap();
        assert_eq!(case.state, "ccc-cwcw");
    }

    #[test]
    fn a_case_that_never_waits_cannot_be_timed_on_a_device() {
        let mut case = Singly(Timed::new((), |_| Ok(()), nothing));
        assert!(case.set_mode(Mode::Latency).is_err());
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
    fn a_case_timed_singly_is_reset_before_every_call() {
        let case = Timed::new(String::new(), |events| log(events, 'c'), nothing);
        let mut case = Singly(case.reset(|events, _| log(events, 'R')));
        case.time_after(1, 2, 2).unwrap();
        assert_eq!(case.0.state, "RcRcRc");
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
