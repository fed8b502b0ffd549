"""A row while it is measured: its rounds so far, and the checks that end each."""

import math
import random
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace

from ..analysis import tail
from ..model import stopwatch
from ..model.listing import base_route
from ..model.run import Allocation, Hello, LongBatch, Metrics, Round, Row, Status
from ..model.task import RowKey, Task
from ..reference.check import Mismatch, Problem, cost
from ..reference.families import Cost
from . import limits, room
from .batches import Batch, Clock, calibrate, once
from .meter import Meter
from .monitor import Monitor, Usage
from .planting import RareCost
from .process import Reading, RowFailed, Unsupported, WorkerProcess
from .scratch import Scratch

_LARGE_BYTES = 1 << 20
"""A larger case is checked in its first round only, and a destination also in its last."""

_VIEW_BYTES = 256
"""About what a view's description takes."""

_COUNTED_AFTER_CALLS = 4

_FIRST_LOOK, _SECOND_LOOK = 1.1, (3, 5)
"""The lengths of a round's long batches, as multiples of `tail_ns`. The second follows only where
the first found a gap, and is long enough to say how large the cost is."""


class PendingRow:
    def __init__(self, key: RowKey, task: Task, scratch: Scratch) -> None:
        self.key, self.task = key, task
        self._scratch = scratch
        self.planted: RareCost | None = None
        self.credited: int | None = None
        """In a calibration, the calls of a batch that count, if it makes more."""
        self._cost = Cost()
        self._problem: Problem | None = None
        self._output_bytes = self._least_bytes = 0
        self._large = self._accumulates = False
        self._allocations: list[Allocation] = []
        self.batch: Batch | None = None
        self._rounds: list[Round] = []
        self._error = 0.0
        self._timed_ns = self._spent_ns = 0
        self._busy_rechecked = self._posed = False
        self._earlier: Row | None = None
        self._first_ns: int | None = None
        self._long_batches: list[LongBatch] = []
        self._threads: int | None = None
        self._tf32: bool | None = None
        self._ready_ns = 0
        self._metrics: Metrics | None = None
        self._ending: tuple[Status, str] | None = None

    @property
    def open(self) -> bool:
        return self._ending is None

    def again(self) -> "PendingRow":
        return PendingRow(self.key, self.task, self._scratch)

    def go_on_from(self, earlier: Row) -> None:
        if earlier.status != "ok":
            self.close(earlier.status, earlier.reason)
        self._earlier, self._rounds = earlier, [*earlier.rounds]
        self._error, self._timed_ns = earlier.error or 0, earlier.timed_ns

    def close(self, status: Status, reason: str) -> None:
        self._ending, self._problem = (status, reason), None

    def result(self) -> Row:
        if self._ending:
            return Row(key=self.key, task=self.task, status=self._ending[0], reason=self._ending[1])
        if self._earlier and len(self._rounds) == len(self._earlier.rounds):
            return self._earlier
        return Row(
            key=self.key,
            task=self.task,
            status="ok",
            calls=self.batch.calls if self.batch else 0,
            hold=self.batch.hold if self.batch else 0,
            error=self._error,
            rounds=tuple(self._rounds),
            timed_ns=self._timed_ns,
            flops=self._cost.flops,
            traffic_bytes=self._cost.traffic_bytes,
            least_flops=0 if self.task.setup else self._cost.flops or self._cost.least_flops,
            least_bytes=self._least_bytes,
            allocations=tuple(self._allocations),
            spent_ns=self._spent_ns,
        )

    def run_round(self, index: int, process: WorkerProcess, monitor: Monitor) -> None:
        """This and each of its steps raise RowFailed, Unsupported, Unavailable or TooLarge."""
        started, effort, count = time.perf_counter_ns(), self.task.effort, 0
        meter = Meter(monitor) if self.task.metered else None
        self.load(process, check=index == effort.rounds - 1 and not self.task.allocates)
        if self.task.counts:  # The first calls also fill caches and pools.
            self._clock(process)(_COUNTED_AFTER_CALLS, 1)
        if effort.samples and not self.task.nth_call:
            slow = self.size_batch(process).slow
            count = 1 if slow else effort.samples_in(index)
            for _ in range(0 if slow else effort.warmups):
                self.time(process)
        start = monitor.usage()
        if meter:
            meter.start()
        readings = self._time_nth(process) or [self.time(process) for _ in range(count)]
        if meter:
            self._metrics = meter.stop(self._ready_ns, timed=bool(readings))
        self._look_for_a_rare_cost(process, readings)
        usage = monitor.usage().since(start)
        memcpy_ns = self._time_memcpy(monitor) if readings and process.device == "cpu" else None
        self.check_outputs(process)
        self.finish(process, monitor, readings, usage, memcpy_ns)
        self._spent_ns += time.perf_counter_ns() - started

    def load(self, process: WorkerProcess, *, check: bool = False) -> None:
        """With `check`, even a large case that has passed is checked again."""
        _require_declared(self.task, process.hello)
        if (check or not self._posed) and not self._problem:
            self._pose()
        request = self._scratch.request(self.task, self.key.threads, self._problem)
        asked = time.perf_counter_ns()
        loaded = process.load(request)
        self._threads = process.hello.threads if loaded.threads is None else loaded.threads
        if self._threads not in (None, self.key.threads):
            raise RowFailed(
                f"asked for {self.key.threads} thread(s), the library has {self._threads}"
            )
        if process.device == "cuda":
            self._tf32 = _checked_precision(self.task.workload.tf32, loaded.tf32)
        if self.planted:
            self.planted.made = 0
        for _ in range((self.task.nth_call or 2) - 1):  # Usually one, the priming call.
            self._first_ns = self._clock(process)(1, 1).ns
        self._ready_ns = time.perf_counter_ns() - asked

    def size_batch(self, process: WorkerProcess) -> Batch:
        if self.batch is None:
            timing, singly = self.task.timing, self._accumulates
            self.batch = calibrate(self._clock(process), timing, self._output_bytes, singly=singly)
        return self.batch

    def time(self, process: WorkerProcess) -> Reading:
        batch = self.size_batch(process)
        return batch.time(self._clock(process, batch.warm))

    @property
    def can_hide_a_cost(self) -> bool:
        """Whether its batches are too short to hold every cost that the suite asks to see."""
        if not (self.batch and self.task.timing.tail_ns) or self.batch.slow:
            return False
        return self.batch.calls * self.batch.call_ns < self.task.timing.tail_ns

    def time_long(
        self, process: WorkerProcess, readings: Sequence[Reading], length: float
    ) -> Reading:
        """A batch of `length` times `tail_ns`, at the speed of the round's usual batches."""
        assert self.batch and self.task.timing.tail_ns
        batch_ns = statistics.median(reading.ns for reading in readings)
        count = math.ceil(length * self.task.timing.tail_ns / batch_ns)
        # Whole batches, so that its clock intervals are as theirs.
        batch = replace(self.batch, calls=count * self.batch.calls)
        reading = batch.time(self._clock(process, self.batch.warm))
        self._long_batches.append(
            LongBatch(calls=count * (self.credited or self.batch.calls), ns=reading.ns)
        )
        return reading

    def _look_for_a_rare_cost(self, process: WorkerProcess, readings: Sequence[Reading]) -> None:
        if not (readings and self.batch and self.can_hide_a_cost) or self.task.metered:
            return
        if tail.is_cleared(tail.own_looks(self._rounds, self.batch.calls), tail.ROW_GAP):
            return
        self.time_long(process, readings, _FIRST_LOOK)
        batch_ns = [reading.ns for reading in readings]
        if tail.own_gap(self._long_batches[0], batch_ns, self.batch.calls) > tail.ROW_GAP:
            self.time_long(process, readings, random.uniform(*_SECOND_LOOK))

    def finish(
        self,
        process: WorkerProcess,
        monitor: Monitor,
        readings: Sequence[Reading],
        usage: Usage,
        memcpy_ns: int | None = None,
    ) -> None:
        """Keeps a round's readings, if its threads can be believed."""
        masks = monitor.checked_masks()
        if readings and masks is None and not self._busy_rechecked:  # Masks are proof enough.
            self._busy_rechecked = monitor.check_busy(usage, lambda: self.time(process))
        self._rounds.append(
            Round(
                batch_ns=tuple(reading.ns for reading in readings),
                wall_ns=usage.wall_ns,
                cpu_ns=usage.cpu_ns,
                page_faults=usage.page_faults,
                threads=self._threads,
                thread_masks=masks,
                memcpy_ns=memcpy_ns,
                card=usage.card,
                metrics=self._metrics,
                tf32=self._tf32,
                first_ns=self._first_ns,
                long_batches=tuple(self._long_batches),
            )
        )
        self._long_batches.clear()

    def _clock(self, process: WorkerProcess, warm: int = 0) -> Clock:
        def clock(calls: int, hold: int) -> Reading:
            if self.planted:
                self.planted.during(warm)
                calls += self.planted.during(calls)
            pauses, mode = stopwatch.pauses(), self.task.timing.mode
            reading = process.time(calls, hold, warm, mode)
            if stopwatch.pauses() != pauses and not self.task.nth_call:
                reading = process.time(calls, hold, warm, mode)  # The pause may be in that time.
            self._timed_ns += reading.ns
            return reading

        return clock

    def _time_nth(self, process: WorkerProcess) -> list[Reading]:
        if not self.task.nth_call:
            return []
        reading = once(self._clock(process))
        if not self.task.effort.samples:
            return []
        self.batch = Batch(calls=1, hold=1, slow=True)
        return [reading]

    def _pose(self) -> None:
        recipes, self._posed = self.task.workload.inputs, True
        read = sum(recipe.bytes for recipe in recipes)
        try:
            self._cost = cost(self.task)
            room.require(read, self._cost.working_bytes, self._scratch.free_bytes)
            self._problem = problem = self._scratch.problem(self.task)
        except MemoryError as error:
            raise room.TooLarge(f"this host's memory is short: {error}") from None
        except (ValueError, TypeError, LookupError) as error:
            raise RowFailed(f"the reference cannot compute this case: {error}") from None
        written = sum(output.nbytes for output in problem.outputs)
        self._large, self._accumulates = read + written > _LARGE_BYTES, problem.accumulates
        self._output_bytes = _VIEW_BYTES if problem.views else written
        if not (problem.views or self.task.setup):
            whole = sum(recipe.bytes for recipe in recipes if recipe.view != "broadcast") + written
            self._least_bytes = min(whole, self._cost.traffic_bytes or whole)

    def _time_memcpy(self, monitor: Monitor) -> int | None:
        if self.task.family != "permutation":
            return None
        monitor.pause()
        try:
            return limits.memcpy_ns(self._output_bytes, monitor.cpus)
        finally:
            monitor.resume()

    def check_outputs(self, process: WorkerProcess) -> None:
        if self._problem is None:
            return
        try:
            error, self._allocations = self._scratch.judge(process, self._problem)
        except Mismatch as mismatch:
            raise RowFailed(str(mismatch)) from None
        if self.task.counts and not self._allocations:
            raise RowFailed("the worker counted no allocations")
        self._error = max(self._error, error)
        if self._large:
            self._problem = None


def _checked_precision(asked: bool, reported: bool | None) -> bool | None:
    """A worker that is silent about TF32 and uses it still fails the check of its values."""
    if asked and reported is None:
        raise Unsupported("the worker does not say that it turned TF32 on")
    if reported not in (None, asked):
        raise RowFailed(
            f"TF32 is {'on' if reported else 'off'}, and the case asks for the opposite"
        )
    return reported


def _require_declared(task: Task, hello: Hello) -> None:
    """A worker ignores fields that it does not know, and would then time something else."""
    if task.route and base_route(task.route) not in hello.routes:
        raise Unsupported(f"the worker declares no route {task.route}")
    if not hello.views and any(recipe.view for recipe in task.workload.inputs):
        raise Unsupported("the worker does not declare that it takes views")
