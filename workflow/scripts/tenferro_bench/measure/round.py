"""The timing engine: one round of some rows, which take turns batch by batch.

A worker runs only in its turn. A schedule says which rows get a round, and of how many turns.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ..host import system
from ..model.run import LongBatch, Probes
from . import limits
from .meter import Meter
from .monitor import Monitor, Usage
from .pending import PendingRow
from .process import Reading, WorkerProcess
from .worker import Worker

T = TypeVar("T")


class Member(NamedTuple):
    worker: Worker
    row: PendingRow


def one_pass(items: Iterable[T], take: Callable[[T], object], workers: Sequence[Worker]) -> None:
    """Takes each item's round, and then ends the workers' processes."""
    cpus = workers[0].launch.cpus
    # We run only while the workers wait. Running on their CPU keeps that CPU awake.
    with system.confined_to(cpus and cpus[:1]):
        for item in items:
            take(item)
    for worker in workers:
        worker.stop()


def shuffled(items: Sequence[T]) -> list[T]:
    return random.sample(items, len(items))


class Round:
    """Its steps are taken in the order of its methods. A row that fails drops out of the rest."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.parts = [Part(*member) for member in members]

    @property
    def timed(self) -> list["Part"]:
        return [part for part in self.parts if part.row.open and part.row.task.effort.samples]

    def load(self, *, check: bool = False, phase: float = 0) -> None:
        for part in self.parts:
            part.turn(part.load, check, phase)

    def warm_up(self, batches: int) -> None:
        for part in self.parts:
            part.turn(part.warm_up, batches)

    def take_turns(self, count: int) -> None:
        timed = self.timed
        for _ in range(count):
            for part in timed:
                part.turn(part.take_batch, count)

    def take_long_batches(self, length: float) -> None:
        for part in self.timed:
            part.turn(part.take_long_batch, length)

    def end(self, *, check: bool = True, pair: tuple[int, int] | None = None) -> None:
        for part in self.parts:
            part.turn(part.end, check, pair)


class Part:
    """One row's part in a round."""

    def __init__(self, worker: Worker, row: PendingRow) -> None:
        self.worker, self.row = worker, row
        self.readings: list[Reading] = []
        self.probes: list[Probes] = []
        """For each reading, if the schedule takes them."""
        self.longs: list[LongBatch] = []
        self._awake_ns = self._calls_before = 0
        self._start: Usage | None = None
        self._meter: Meter | None = None

    def turn(self, step: Callable[..., object], *arguments: Any) -> None:
        self.worker.turn(self.row, partial(step, *arguments))

    def load(self, check: bool, phase: float, process: WorkerProcess, monitor: Monitor) -> None:
        row, task = self.row, self.row.task
        self._meter = Meter(monitor) if task.metered else None
        row.load(process, check=check and not task.allocates, phase=phase)
        if task.nth_call and not task.effort.samples:
            row.time(process)  # The call that is checked.
        elif task.effort.samples:
            row.size_batch(process)
        process.descendants.refresh()  # What a load starts must be stopped with the worker.

    def warm_up(self, batches: int, process: WorkerProcess, monitor: Monitor) -> None:
        row = self.row
        if batches and row.batch and not (row.batch.slow or row.window):
            row.run(process, batches * row.batch.calls + row.batch.warm)
        self._start, self._calls_before = monitor.usage(), row.calls_made
        if self._meter:
            self._meter.start()

    def take_batch(self, turns: int, process: WorkerProcess, _: Monitor) -> None:
        row = self.row
        reading = row.run(process, row.window // turns) if row.window else row.time(process)
        self.readings.append(reading)
        self._awake_ns += reading.elapsed_ns

    def take_long_batch(self, length: float, process: WorkerProcess, _: Monitor) -> None:
        long, reading = self.row.time_long(process, self.readings, length)
        self.longs.append(long)
        self._awake_ns += reading.elapsed_ns

    def end(
        self, check: bool, pair: tuple[int, int] | None, process: WorkerProcess, monitor: Monitor
    ) -> None:
        assert self._start
        row, batch_ns = self.row, [reading.ns for reading in self.readings]
        metrics = self._meter and self._meter.stop(row.ready_ns, timed=bool(batch_ns))
        usage = monitor.usage().since(self._start)
        calls_made = row.calls_made - self._calls_before
        memcpy_ns = self._time_memcpy(monitor) if self.probes and process.device == "cpu" else None
        if check:
            row.check_outputs(process)
        row.finish(
            process,
            monitor,
            [max(1, sum(batch_ns))] if row.window else batch_ns,  # A window is one batch.
            replace(usage, wall_ns=self._awake_ns or usage.wall_ns),  # It was stopped otherwise.
            long_batches=tuple(self.longs),
            probes_ns=tuple(self.probes),
            calls_made=calls_made,
            memcpy_ns=memcpy_ns,
            metrics=metrics,
            pair=pair,
        )

    def _time_memcpy(self, monitor: Monitor) -> int | None:
        if self.row.task.family != "permutation":
            return None
        monitor.pause()
        try:
            return limits.memcpy_ns(self.row.output_bytes, monitor.cpus)
        finally:
            monitor.resume()
