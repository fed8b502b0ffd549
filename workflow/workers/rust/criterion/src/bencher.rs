//! The timing loops. Each has the same things inside its clock as criterion's of that name.
//!
//! Requests are served from inside the loop, because a bench's closure may do much set-up first.

use std::future::Future;

use crate::{
    Throughput,
    async_executor::AsyncExecutor,
    black_box,
    measurement::{Measurement, WallTime},
    region,
    serve::{self, Interval},
    settings::Sampling,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatchSize {
    SmallInput,
    LargeInput,
    PerIteration,
    NumBatches(u64),
    NumIterations(u64),
}

pub struct Bencher<'a, M: Measurement = WallTime> {
    measurement: &'a M,
    sampling: Sampling,
    throughput: Option<&'a Throughput>,
    /// How many loops the bench's closure has started.
    pub(crate) loops: u32,
}

/// The body of a loop that makes its inputs before the clock, and drops its outputs after it.
///
/// It is a macro so that `$one` and `$all` may `.await`. The first makes a single call. The second
/// fills `$outputs` from `$inputs`.
macro_rules! batched {
    (
        $clock:ident, $calls:ident, $hold:ident, $setup:ident,
        |$input:ident| $one:expr, |$inputs:ident, $outputs:ident| $all:expr
    ) => {{
        let (mut total, mut left) = ($clock.zero(), $calls);
        while left > 0 {
            let count = $hold.min(left);
            let value = if $hold == 1 {
                #[allow(unused_mut)]
                let mut $input = black_box($setup());
                let started = $clock.start();
                let output = $one;
                let value = $clock.end(started);
                drop(black_box(output));
                value
            } else {
                #[allow(unused_mut)]
                let mut $inputs: Vec<_> = black_box((0..count).map(|_| $setup()).collect());
                let mut $outputs = Vec::with_capacity(count as usize);
                let started = $clock.start();
                $all;
                let value = $clock.end(started);
                drop(black_box($outputs));
                value
            };
            total = $clock.add(&total, &value);
            left -= count;
        }
        total
    }};
}

/// Makes the routine an argument of the function that holds the loop, as it is in criterion.
///
/// Only then does the optimiser know that what the routine borrows cannot change. It would
/// otherwise read that again in every call, which cost one benchmark 9%.
fn by_value<R, V>(routine: &mut Option<R>, time: impl FnOnce(&mut R) -> V) -> V {
    #[inline(never)]
    fn with<R, V>(mut routine: R, time: impl FnOnce(&mut R) -> V) -> (R, V) {
        let value = time(&mut routine);
        (routine, value)
    }
    let (own, value) = with(routine.take().expect("the routine has panicked"), time);
    *routine = Some(own);
    value
}

impl<'a, M: Measurement> Bencher<'a, M> {
    pub(crate) fn new(
        measurement: &'a M,
        sampling: Sampling,
        throughput: Option<&'a Throughput>,
    ) -> Self {
        Self {
            measurement,
            sampling,
            throughput,
            loops: 0,
        }
    }

    /// `time` takes the number of calls, and the most that one clock interval may hold.
    fn serve(&mut self, interval: Interval, mut time: impl FnMut(&M, u64, u64) -> M::Value) {
        self.loops += 1;
        if self.loops == 1 {
            let clock = self.measurement;
            let mut time_ns = |calls, hold| clock.to_f64(&time(clock, calls, hold));
            serve::timing_loop(interval, self.throughput, &mut time_ns);
        }
    }

    /// The inputs that are alive at once decide what is in the caches, so a batch has as many as
    /// in criterion's median sample.
    fn interval<I, O>(&self, size: BatchSize) -> Interval {
        let share = |batches: u64| Interval::Lasting {
            ns: self.sampling.sample_ns() / batches as f64,
            bytes: size_of::<I>().max(size_of::<O>()),
        };
        match size {
            BatchSize::SmallInput => share(10),
            BatchSize::LargeInput => share(1000),
            BatchSize::NumBatches(batches) => share(batches.max(1)),
            BatchSize::PerIteration => Interval::AtMost(1),
            BatchSize::NumIterations(calls) => Interval::AtMost(calls.max(1)),
        }
    }

    #[inline(never)]
    pub fn iter<O, R: FnMut() -> O>(&mut self, routine: R) {
        let mut routine = Some(routine);
        self.serve(Interval::AtMost(1), |clock, calls, _| {
            by_value(&mut routine, move |routine| {
                let started = clock.start();
                for _ in 0..calls {
                    black_box(routine());
                }
                clock.end(started)
            })
        });
    }

    /// Its routine may have a fixed cost, such as starting threads, so it gets long batches.
    /// It keeps its own clock, so all of it is taken for the timed region.
    #[inline(never)]
    pub fn iter_custom<R: FnMut(u64) -> M::Value>(&mut self, routine: R) {
        let mut routine = Some(routine);
        self.serve(
            self.interval::<(), ()>(BatchSize::SmallInput),
            |_, calls, _| region::within(|| by_value(&mut routine, move |routine| routine(calls))),
        );
    }

    #[inline(never)]
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.serve(self.interval::<I, O>(size), |clock, calls, hold| {
            batched!(
                clock,
                calls,
                hold,
                setup,
                |input| routine(input),
                |inputs, outputs| outputs.extend(inputs.into_iter().map(&mut routine))
            )
        });
    }

    #[inline(never)]
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        self.serve(self.interval::<I, O>(size), |clock, calls, hold| {
            batched!(
                clock,
                calls,
                hold,
                setup,
                |input| routine(&mut input),
                |inputs, outputs| outputs.extend(inputs.iter_mut().map(&mut routine))
            )
        });
    }

    pub fn iter_with_large_drop<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    pub fn iter_with_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    pub fn iter_with_large_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }

    pub fn to_async<'b, A: AsyncExecutor>(&'b mut self, executor: A) -> AsyncBencher<'a, 'b, A, M> {
        AsyncBencher {
            bencher: self,
            executor,
        }
    }
}

pub struct AsyncBencher<'a, 'b, A: AsyncExecutor, M: Measurement = WallTime> {
    bencher: &'b mut Bencher<'a, M>,
    executor: A,
}

impl<A: AsyncExecutor, M: Measurement> AsyncBencher<'_, '_, A, M> {
    #[inline(never)]
    pub fn iter<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, mut routine: R) {
        self.bencher.serve(Interval::AtMost(1), |clock, calls, _| {
            self.executor.block_on(async {
                let started = clock.start();
                for _ in 0..calls {
                    black_box(routine().await);
                }
                clock.end(started)
            })
        });
    }

    #[inline(never)]
    pub fn iter_custom<R: FnMut(u64) -> F, F: Future<Output = M::Value>>(
        &mut self,
        mut routine: R,
    ) {
        let executor = &self.executor;
        self.bencher
            .iter_custom(|calls| executor.block_on(async { routine(calls).await }));
    }

    #[inline(never)]
    pub fn iter_batched<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        let interval = self.bencher.interval::<I, O>(size);
        self.bencher.serve(interval, |clock, calls, hold| {
            self.executor.block_on(async {
                batched!(
                    clock,
                    calls,
                    hold,
                    setup,
                    |input| routine(input).await,
                    |inputs, outputs| for input in inputs {
                        outputs.push(routine(input).await)
                    }
                )
            })
        });
    }

    #[inline(never)]
    pub fn iter_batched_ref<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> F,
        F: Future<Output = O>,
    {
        let interval = self.bencher.interval::<I, O>(size);
        self.bencher.serve(interval, |clock, calls, hold| {
            self.executor.block_on(async {
                batched!(
                    clock,
                    calls,
                    hold,
                    setup,
                    |input| routine(&mut input).await,
                    |inputs, outputs| for input in &mut inputs {
                        outputs.push(routine(input).await)
                    }
                )
            })
        });
    }

    pub fn iter_with_large_drop<O, R: FnMut() -> F, F: Future<Output = O>>(
        &mut self,
        mut routine: R,
    ) {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    pub fn iter_with_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    pub fn iter_with_large_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }
}
