"""One round of a group of rows, which take turns batch by batch. Most groups have one row."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import NamedTuple

from ..analysis import tail
from ..analysis.quiet import quiet_rounds
from ..model.run import LongBatch, Probes
from . import limits
from .core import Core
from .meter import Meter
from .monitor import Monitor, Usage
from .pending import PendingRow
from .process import Reading, WorkerProcess
from .worker import Worker

_MOST_TRIES = 4
"""Per batch that is wanted. One row must not use up all of a job's waiting."""

_FIRST_LOOK, _SECOND_LOOK = 1.1, (3, 5)
"""The lengths of a round's long batches, as multiples of `tail_ns`. The second follows only where
the first found a gap, and is long enough to say how large the cost is."""


class Member(NamedTuple):
    worker: Worker
    row: PendingRow


def run_round(
    group: Sequence[Member], index: int, core: Core, pair: tuple[int, int] | None = None
) -> None:
    """A worker runs only in its turn, and the probe runs between the turns."""
    members = [member for member in group if member.row.open]
    parts = [_Part(*member, index, core) for member in random.sample(members, len(members))]
    started, waited_s = time.perf_counter_ns(), core.waited_s
    with ExitStack() as stack:
        for part in parts:
            if part.is_alone:
                stack.enter_context(part.worker.from_cold())
        # A batch that was sized on a slow core would be too short.
        if any(p.task.effort.samples and (p.is_alone or not p.row.batch) for p in parts):
            core.wait()
        for part in parts:
            part.turn(part.begin)
        timed = [part for part in parts if part.wanted and part.row.open]
        _take_batches(timed, core)
        for part in timed:
            part.look_for_a_rare_cost()
        for part in parts:
            part.turn(partial(part.end, pair))
    # The next run's estimate rests on this, and that run may not have to wait.
    spent_ns = time.perf_counter_ns() - started - round(1e9 * (core.waited_s - waited_s))
    for part in parts:
        part.row.spent_ns += max(0, spent_ns) // len(parts)


def _take_batches(parts: Sequence["_Part"], core: Core) -> None:
    wanted = min((part.wanted for part in parts), default=0)
    repeatable = not any(part.is_alone for part in parts)
    last_ns = None
    for turn in range(wanted * (_MOST_TRIES if repeatable else 1)):
        parts = [part for part in parts if part.row.open]
        lacking = any(len(part.quiet_readings()) < wanted for part in parts)
        if turn >= wanted and not (lacking and core.may_wait):
            break
        with core.as_waiting() if turn >= wanted else nullcontext():
            last_ns = core.wait(last_ns) if repeatable else last_ns or core.probe.read()
            for part in parts:
                last_ns = part.take_batch(last_ns)


class _Part:
    """One row's part in the round."""

    def __init__(self, worker: Worker, row: PendingRow, index: int, core: Core) -> None:
        self.worker, self.row, self.task = worker, row, row.task
        self.wanted = self._calls_before = 0
        self.is_alone = bool((row.task.nth_call and row.task.effort.samples) or row.task.metered)
        """Whether the row has a process to itself. If so, it waits for a quiet core only before
        that process starts: a first call cannot be repeated, and a meter would count the wait."""
        self._index, self._core = index, core
        self._readings: list[Reading] = []
        self._probes: list[Probes] = []
        self._longs: list[tuple[LongBatch, Reading]] = []
        self._start: Usage | None = None
        self._meter: Meter | None = None

    def turn(self, step: Callable[[WorkerProcess, Monitor], object]) -> None:
        self.worker.turn(self.row, step)

    def begin(self, process: WorkerProcess, monitor: Monitor) -> None:
        row, effort = self.row, self.task.effort
        self._meter = Meter(monitor) if self.task.metered else None
        row.load(process, check=self._index >= effort.rounds - 1 and not self.task.allocates)
        if self.task.nth_call and not effort.samples:
            row.time(process)  # The call that is checked.
        elif self.task.nth_call or (effort.samples and row.size_batch(process).slow):
            self.wanted = 1
        elif effort.samples:
            self.wanted = effort.samples_in(self._index % effort.rounds)
            for _ in range(effort.warmups):
                row.time(process)
        self._start, self._calls_before = monitor.usage(), row.calls_made
        if self._meter:
            self._meter.start()

    def take_batch(self, before_ns: int) -> int:
        """Returns the probe's time after the batch."""
        self.turn(lambda process, _: self._readings.append(self.row.time(process)))
        self._probes.append((before_ns, self._core.probe.read()))
        return self._probes[-1][1]

    def quiet_readings(self) -> list[Reading]:
        both = zip(self._readings, self._probes, strict=False)
        return [reading for reading, probes in both if self._core.is_quiet(probes)]

    def look_for_a_rare_cost(self) -> None:
        row, readings = self.row, self.quiet_readings() or self._readings
        if not (row.open and row.batch and row.can_hide_a_cost) or self.task.metered:
            return
        earlier = quiet_rounds(row.rounds, self._core.probe.best_ns)
        if tail.is_cleared(tail.own_looks(earlier, row.batch.calls), tail.ROW_GAP):
            return
        self._take_long(readings, _FIRST_LOOK)
        batch_ns = [reading.ns for reading in readings]
        if row.open and tail.own_gap(self._longs[0][0], batch_ns, row.batch.calls) > tail.ROW_GAP:
            self._take_long(readings, random.uniform(*_SECOND_LOOK))

    def _take_long(self, readings: Sequence[Reading], length: float) -> None:
        before_ns = self._core.wait()
        self.turn(
            lambda process, _: self._longs.append(self.row.time_long(process, readings, length))
        )
        if self.row.open:
            (long, reading), probes = self._longs[-1], (before_ns, self._core.probe.read())
            self._longs[-1] = long.model_copy(update={"probes_ns": probes}), reading

    def end(self, pair: tuple[int, int] | None, process: WorkerProcess, monitor: Monitor) -> None:
        assert self._start
        row, readings = self.row, self._readings
        metrics = self._meter and self._meter.stop(row.ready_ns, timed=bool(readings))
        usage = monitor.usage().since(self._start)
        on_cpu = readings and process.device == "cpu"
        memcpy_ns = self._time_memcpy(monitor) if on_cpu else None
        row.check_outputs(process)
        row.finish(
            process,
            monitor,
            readings,
            usage,
            self._longs,
            probes_ns=tuple(self._probes),
            calls_made=row.calls_made - self._calls_before,
            memcpy_ns=memcpy_ns,
            metrics=metrics,
            pair=pair,
        )

    def _time_memcpy(self, monitor: Monitor) -> int | None:
        if self.task.family != "permutation":
            return None
        monitor.pause()
        try:
            return limits.memcpy_ns(self.row.output_bytes, monitor.cpus)
        finally:
            monitor.resume()
