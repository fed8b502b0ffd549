"""A row while it is measured: its rounds so far, and the checks that end each."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

from ..model import stopwatch
from ..model.run import LongBatch, Round, Row, Status
from ..model.task import RowKey, Task
from .batches import Batch, Clock, calibrate, once
from .checks import Check, ReferenceCheck
from .monitor import Monitor, Usage
from .process import Loaded, Reading, RowFailed, Timed, Unsupported, WorkerProcess
from .scratch import Scratch

_COUNTED_AFTER_CALLS = 4


class PendingRow:
    def __init__(self, key: RowKey, task: Task, scratch: Scratch) -> None:
        self.key, self.task = key, task
        self._scratch = scratch
        self.plant: Callable[[Timed], Timed] = lambda asked: asked
        self.skip = self.window = 0
        """For a bench with state: the calls that a process makes first and, if its calls never
        settle, those whose mean time counts."""
        self._check = self._new_check()
        self._loaded: Loaded | None = None
        self.batch: Batch | None = None
        self.rounds: list[Round] = []
        self._timed_ns = self.spent_ns = self.calls_made = 0
        self._busy_rechecked = False
        self._earlier: Row | None = None
        self._first_ns: int | None = None
        self._threads: int | None = None
        self._tf32: bool | None = None
        self.ready_ns = 0
        self._ending: tuple[Status, str] | None = None

    @property
    def open(self) -> bool:
        return self._ending is None

    def _new_check(self) -> Check:
        return ReferenceCheck(self.task, self._scratch)

    def _calibrated(self, clock: Clock) -> Batch:
        check = self._check
        return calibrate(clock, self.task.timing, check.output_bytes, singly=check.accumulates)

    def again(self) -> Self:
        return type(self)(self.key, self.task, self._scratch)

    def go_on_from(self, earlier: Row) -> None:
        if earlier.status != "ok":
            self.close(earlier.status, earlier.reason)
        self._earlier, self.rounds = earlier, [*earlier.rounds]
        self._check.error, self._timed_ns = earlier.error, earlier.timed_ns

    def close(self, status: Status, reason: str) -> None:
        # The new check holds none of the old one's arrays.
        self._ending, self._check = (status, reason), self._new_check()

    def reopen(self, rounds: int) -> None:
        """Takes back its ending, and any round after so many."""
        self._ending = None
        del self.rounds[rounds:]

    def result(self) -> Row:
        if self._ending:
            return Row(key=self.key, task=self.task, status=self._ending[0], reason=self._ending[1])
        if self._earlier and len(self.rounds) == len(self._earlier.rounds):
            return self._earlier
        cost = self._check.cost
        return Row(
            key=self.key,
            task=self.task,
            status="ok",
            calls=self.batch.calls if self.batch else 0,
            hold=self.batch.hold if self.batch else 0,
            error=self._check.error,
            rounds=tuple(self.rounds),
            timed_ns=self._timed_ns,
            flops=cost.flops,
            traffic_bytes=cost.traffic_bytes,
            least_flops=0 if self.task.setup else cost.flops or cost.least_flops,
            least_bytes=self._check.least_bytes,
            allocations=tuple(self._check.allocations),
            throughput=self._loaded and self._loaded.throughput,
            spent_ns=self.spent_ns,
            note=self._loaded.note if self._loaded else "",
        )

    def load(self, process: WorkerProcess, *, check: bool = False, phase: float = 0) -> None:
        """With `check`, even a large case that has passed is checked again. A bench stops at
        this `phase` of its window.

        This and the other steps raise RowFailed, Unsupported, Unavailable or TooLarge.
        """
        request = self._check.request(process.hello, self.key.threads, again=check)
        asked = time.perf_counter_ns()
        loaded = self._loaded = process.load(request)
        self._threads = process.hello.threads if loaded.threads is None else loaded.threads
        if self._threads not in (None, self.key.threads):
            raise RowFailed(
                f"asked for {self.key.threads} thread(s), the library has {self._threads}"
            )
        if process.device == "cuda":
            self._tf32 = _checked_precision(self.task.workload.tf32, loaded.tf32)
        for _ in range((self.task.nth_call or 2) - 1):  # Usually one, the priming call.
            self._first_ns = self._clock(process)(1, 1).ns
        self.ready_ns = time.perf_counter_ns() - asked
        if self.task.counts:  # The first calls also fill caches and pools.
            self._clock(process)(_COUNTED_AFTER_CALLS, 1)
        if calls := self.skip + round(phase * self.window):
            self.run(process, calls)

    def size_batch(self, process: WorkerProcess) -> Batch:
        if self.task.nth_call:
            self.batch = Batch(calls=1, hold=1, slow=True)
        elif self.batch is None:
            self.batch = self._calibrated(self._clock(process))
        return self.batch

    def time(self, process: WorkerProcess) -> Reading:
        if self.task.nth_call:
            return once(self._clock(process))
        batch = self.size_batch(process)
        return batch.time(self._clock(process, batch.warm))

    def run(self, process: WorkerProcess, calls: int) -> Reading:
        """Times any number of calls, with no warm-up and no check of the clock."""
        return self._clock(process)(calls, self.batch.hold if self.batch else 1)

    @property
    def can_hide_a_cost(self) -> bool:
        """Whether its batches are too short to hold every cost that the suite asks to see."""
        if not (self.batch and self.task.timing.tail_ns) or self.batch.slow:
            return False
        return self.batch.calls * self.batch.call_ns < self.task.timing.tail_ns

    def time_long(
        self, process: WorkerProcess, readings: Sequence[Reading], length: float
    ) -> tuple[LongBatch, Reading]:
        """A batch of `length` times `tail_ns`, in laps as long as the round's usual batches."""
        usual = self.batch
        assert usual and self.task.timing.tail_ns
        batch_ns = statistics.median(reading.wall_ns or reading.ns for reading in readings)
        # At the best speed seen, since a cost that comes after so many calls does not wait.
        laps = math.ceil(
            length * self.task.timing.tail_ns / min(batch_ns, usual.calls * usual.call_ns)
        )
        batch = replace(usual, calls=laps * usual.calls)
        reading = batch.time(self._clock(process, usual.warm, usual.calls))
        typical_ns = reading.lap_ns / usual.calls or None
        return LongBatch(calls=batch.calls, ns=reading.ns, typical_ns=typical_ns), reading

    def finish(
        self,
        process: WorkerProcess,
        monitor: Monitor,
        batch_ns: Sequence[int],
        usage: Usage,
        **more: Any,
    ) -> None:
        """Keeps a round's readings, if its threads can be believed. `more` are fields of Round."""
        masks = monitor.checked_masks()
        if batch_ns and masks is None and not self._busy_rechecked:  # Masks are proof enough.
            self._busy_rechecked = monitor.check_busy(usage, lambda: self.time(process))
        self.rounds.append(
            Round(
                batch_ns=tuple(batch_ns),
                wall_ns=usage.wall_ns,
                cpu_ns=usage.cpu_ns,
                page_faults=usage.page_faults,
                threads=self._threads,
                thread_masks=masks,
                card=usage.card,
                tf32=self._tf32,
                first_ns=self._first_ns,
                **more,
            )
        )

    def _clock(self, process: WorkerProcess, warm: int = 0, lap: int = 0) -> Clock:
        def clock(calls: int, hold: int) -> Reading:
            asked = self.plant(Timed(calls, hold, warm, lap))
            pauses, mode = stopwatch.pauses(), self.task.timing.mode
            reading = process.time(*asked, mode)
            if stopwatch.pauses() != pauses and not self.task.nth_call:
                reading = process.time(*asked, mode)  # The pause may be in that time.
            self._timed_ns += reading.ns
            self.calls_made += asked.calls + warm
            return reading

        return clock

    @property
    def output_bytes(self) -> int:
        return self._check.output_bytes

    def check_outputs(self, process: WorkerProcess) -> None:
        self._check.judge(process)


def _checked_precision(asked: bool, reported: bool | None) -> bool | None:
    """A worker that is silent about TF32 and uses it still fails the check of its values."""
    if asked and reported is None:
        raise Unsupported("the worker does not say that it turned TF32 on")
    if reported not in (None, asked):
        raise RowFailed(
            f"TF32 is {'on' if reported else 'off'}, and the case asks for the opposite"
        )
    return reported
