//! The timing of direct calls, which every family of operations shares.

use std::time::Duration;

use anyhow::Result;
use bench_worker::{
    Array, Case, Clock, Harness, Layout, Load, Mode, Outputs, Timed, unsupported, with_values,
};

use crate::{
    api::{self, Engine, Entered},
    tenferro::tensor::{Tensor, TensorRead, TensorWrite},
    tensors::{self, Convention},
};

pub fn read(engine: &mut Engine, tensor: &Tensor) -> Result<Outputs> {
    tensors::outputs(engine, [TensorRead::from_tensor(tensor)], Layout::PLAIN)
}

/// For a route that measures a `part` which only the CPU's engine has.
pub fn require_cpu(engine: &Engine, part: &str) -> Result<()> {
    if engine.is_cpu() {
        return Ok(());
    }
    unsupported(format!("only tenferro's CPU engine has {part}"))
}

/// Makes something that a case needs beforehand. On the CPU that is done by another engine than
/// the timed one. A card's tensors can be read only by the engine that made them.
pub fn aside<T: Send>(
    engine: &mut Engine,
    make: impl FnOnce(&mut dyn Entered) -> Result<T> + Send,
) -> Result<T> {
    if engine.is_cpu() {
        return Engine::serial()?.enter(make);
    }
    let made = engine.enter(make)?;
    engine.wait()?;
    Ok(made)
}

/// Times a call that begins outside the engine, and pays for each time that it enters.
pub fn unentered<O>(
    engine: Engine,
    harness: &mut Harness,
    call: impl FnMut(&mut Engine) -> Result<O>,
    read: impl FnMut(&mut Engine, &O) -> Result<Outputs>,
) -> Result<()> {
    let threads = engine.threads();
    harness.run(threads, Timed::new(engine, call, read).wait(Engine::wait))
}

/// Times a direct call. `read` makes outputs of what the last one returned.
pub fn direct<O: Send>(
    engine: Engine,
    load: &Load,
    harness: &mut Harness,
    mut call: impl FnMut(&mut dyn Entered) -> Result<O> + Send,
    mut read: impl FnMut(&mut Engine, &O) -> Result<Outputs>,
) -> Result<()> {
    let case = Direct::new(
        engine,
        load,
        (),
        |_, ()| Ok(()),
        |e, ()| call(e),
        |engine, (), output| read(engine, output),
    );
    harness.run(case.threads(), case)
}

/// Times a call that returns a new tensor.
pub fn allocating(
    engine: Engine,
    load: &Load,
    harness: &mut Harness,
    call: impl FnMut(&mut dyn Entered) -> Result<Tensor> + Send,
) -> Result<()> {
    direct(engine, load, harness, call, read)
}

/// Times a call that writes to a destination, which holds `start` again before each interval.
pub fn reusing(
    mut engine: Engine,
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    start: &Array,
    call: &(dyn Fn(&mut dyn Entered, TensorWrite) -> Result<()> + Sync),
) -> Result<()> {
    let convention = convention.into();
    let destination = tensors::tensor(&mut engine, start.clone())?;
    // tenferro uploads only into new tensors, so a card keeps a copy to restore from.
    let on_card = (!engine.is_cpu()).then(|| tensors::tensor(&mut engine, start.clone()));
    let on_card = on_card.transpose()?;
    let case = Direct::new(
        engine,
        load,
        destination,
        |e, destination| {
            let Some(start) = on_card.as_ref().map(TensorRead::from_tensor) else {
                return restore(destination, start);
            };
            e.copy_read_into(start, TensorWrite::from_tensor(destination))?;
            api::wait(e)
        },
        |e, destination| call(e, TensorWrite::from_tensor(destination)),
        |engine, destination, ()| {
            tensors::outputs(engine, [TensorRead::from_tensor(destination)], convention)
        },
    );
    harness.run(case.threads(), case)
}

/// Only for a destination on the host.
pub fn restore(destination: &mut Tensor, start: &Array) -> Result<()> {
    with_values!(&start.values, |values| {
        destination.as_slice_mut()?.copy_from_slice(values)
    });
    Ok(())
}

/// Direct calls that change a state `S`. `reset` renews it before each interval, outside the clock.
///
/// A fresh route enters the engine in each call. Any other enters it once, before the clock.
pub struct Direct<S, O, Reset, Call, Read> {
    engine: Engine,
    fresh: bool,
    clock: Clock<O>,
    state: S,
    reset: Reset,
    call: Call,
    read: Read,
}

impl<S, O, Reset, Call, Read> Direct<S, O, Reset, Call, Read>
where
    Reset: FnMut(&mut dyn Entered, &mut S) -> Result<()>,
    Call: FnMut(&mut dyn Entered, &mut S) -> Result<O>,
    Read: FnMut(&mut Engine, &S, &O) -> Result<Outputs>,
{
    pub fn new(
        engine: Engine,
        load: &Load,
        state: S,
        reset: Reset,
        call: Call,
        read: Read,
    ) -> Self {
        Self {
            engine,
            fresh: load.route_and_variant().0.ends_with("-fresh"),
            clock: Clock::default(),
            state,
            reset,
            call,
            read,
        }
    }

    pub fn threads(&self) -> usize {
        self.engine.threads()
    }
}

impl<S: Send, O: Send, Reset, Call, Read> Case for Direct<S, O, Reset, Call, Read>
where
    Reset: FnMut(&mut dyn Entered, &mut S) -> Result<()> + Send,
    Call: FnMut(&mut dyn Entered, &mut S) -> Result<O> + Send,
    Read: FnMut(&mut Engine, &S, &O) -> Result<Outputs>,
{
    fn time(&mut self, calls: usize, hold: usize) -> Result<Duration> {
        self.time_after(0, calls, hold)
    }

    fn time_after(&mut self, warm: usize, calls: usize, hold: usize) -> Result<Duration> {
        let (clock, reset, call) = (&mut self.clock, &mut self.reset, &mut self.call);
        let state = &mut self.state;
        if api::ENTERING_COSTS && self.fresh {
            let both = &mut (&mut self.engine, state);
            return after(warm, calls, |calls| {
                clock.time(
                    calls,
                    hold,
                    both,
                    |(engine, state), _| engine.enter(|e| reset(e, state)),
                    |(engine, state)| engine.enter(|e| call(e, state)),
                    |(engine, _)| engine.wait(),
                )
            });
        }
        self.engine.enter(|e| {
            let both = &mut (e, state);
            after(warm, calls, |calls| {
                clock.time(
                    calls,
                    hold,
                    both,
                    |(e, state), _| reset(*e, state),
                    |(e, state)| call(*e, state),
                    |(e, _)| api::wait(*e),
                )
            })
        })
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.clock.mode = mode;
        Ok(())
    }

    fn outputs(&mut self) -> Result<Outputs> {
        (self.read)(&mut self.engine, &self.state, self.clock.last()?)
    }
}

/// The time of `calls` calls, straight after `warm` calls that do not count.
pub fn after(
    warm: usize,
    calls: usize,
    mut time: impl FnMut(usize) -> Result<Duration>,
) -> Result<Duration> {
    time(warm)?;
    time(calls)
}
