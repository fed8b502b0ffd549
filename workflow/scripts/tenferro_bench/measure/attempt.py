"""One row in the making: its rounds so far, and the checks that end each."""

from collections.abc import Sequence

import psutil

from ..model.run import Hello, Round, Row, Status
from ..model.task import RowKey, Task
from ..reference.check import Mismatch, Problem, cost
from ..reference.families import Cost
from . import system
from .batches import Batch, Clock, calibrate
from .scratch import Scratch
from .sentinels import Sentinels
from .watch import Usage, Watch
from .worker import Failure, Reading, Unsupported, Worker

_LARGE_BYTES = 1 << 20
"""A larger case is checked in its first round only, and its arrays are then let go."""

_COPIES_ALIVE = 4
"""The reference's, the worker's, and a library's working copy of each."""

_BEYOND_CACHE_BYTES = 32 << 20
_BEYOND_BANDWIDTH = 10


class TooLarge(Exception):
    pass


class Attempt:
    def __init__(self, key: RowKey, task: Task, scratch: Scratch, sentinels: Sentinels) -> None:
        self.key, self.task = key, task
        self._scratch, self._sentinels = scratch, sentinels
        self._cost = Cost()
        self._problem: Problem | None = None
        self._output_bytes = 0
        self.batch: Batch | None = None
        self._rounds: list[Round] = []
        self._error = 0.0
        self._timed_ns = 0
        self._probed = False
        self._threads: int | None = None
        self._ending: tuple[Status, str] | None = None

    @property
    def open(self) -> bool:
        return self._ending is None

    def again(self) -> "Attempt":
        return Attempt(self.key, self.task, self._scratch, self._sentinels)

    def close(self, status: Status, reason: str) -> None:
        self._ending, self._problem = (status, reason), None

    def row(self) -> Row:
        if self._ending:
            return Row(key=self.key, task=self.task, status=self._ending[0], reason=self._ending[1])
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
        )

    def run_round(self, index: int, worker: Worker, watch: Watch) -> None:
        """This and each of its steps raise Failure, Unsupported or TooLarge."""
        self.load(worker)
        effort, count = self.task.effort, 0
        if effort.samples:
            slow = self.size_batch(worker).slow
            count = 1 if slow else effort.samples_in(index)
            for _ in range(0 if slow else effort.warmups):
                self.time(worker)
        start = watch.usage()
        readings = [self.time(worker) for _ in range(count)]
        usage = watch.usage().since(start)
        self.check_outputs(worker)
        self.finish(worker, watch, readings, usage)

    def load(self, worker: Worker) -> None:
        _require_declared(self.task, worker.hello)
        if not self._rounds and not self._problem:
            self._pose()
        loaded = worker.load(self._scratch.request(self.task, self.key.threads, self._problem))
        self._threads = worker.hello.threads if loaded.threads is None else loaded.threads
        if self._threads not in (None, self.key.threads):
            raise Failure(
                f"asked for {self.key.threads} thread(s), the library has {self._threads}"
            )
        self._clock(worker)(1, 1)  # The priming call.

    def size_batch(self, worker: Worker) -> Batch:
        if self.batch is None:
            self.batch = calibrate(self._clock(worker), self.task.timing, self._output_bytes)
        return self.batch

    def time(self, worker: Worker) -> Reading:
        batch = self.size_batch(worker)
        return batch.time(self._clock(worker, batch.warm))

    def finish(
        self, worker: Worker, watch: Watch, readings: Sequence[Reading], usage: Usage
    ) -> None:
        """Keeps a round's readings, if its threads and its speed can be believed."""
        masks = watch.checked_masks()
        if readings:
            assert self.batch
            if worker.device == "cpu":
                self._check_bandwidth(min(reading.ns for reading in readings) / self.batch.calls)
            if masks is None and not self._probed:  # Masks are proof enough.
                self._probed = watch.check_busy(usage, lambda: self.time(worker))
        self._rounds.append(
            Round(
                batch_ns=tuple(reading.ns for reading in readings),
                wall_ns=usage.wall_ns,
                cpu_ns=usage.cpu_ns,
                page_faults=usage.page_faults,
                threads=self._threads,
                thread_masks=masks,
            )
        )

    def _clock(self, worker: Worker, warm: int = 0) -> Clock:
        def clock(calls: int, hold: int) -> Reading:
            reading = worker.time(calls, hold, warm)
            self._timed_ns += reading.ns
            return reading

        return clock

    def _pose(self) -> None:
        try:
            self._cost = cost(self.task)
            self._check_room()
            self._problem = self._scratch.problem(self.task)
        except (ValueError, TypeError, LookupError, MemoryError) as error:
            raise Failure(f"the reference cannot compute this case: {error}") from None
        self._output_bytes = sum(output.nbytes for output in self._problem.outputs)

    def _input_bytes(self) -> int:
        return sum(recipe.bytes for recipe in self.task.workload.inputs)

    def _check_room(self) -> None:
        needed = _COPIES_ALIVE * (self._input_bytes() + self._cost.working_bytes)
        if needed < _LARGE_BYTES:
            return
        free = psutil.virtual_memory().available
        free = min(free, system.memory_limit() or free)
        if needed > free:
            raise TooLarge(
                f"it needs about {needed / 2**30:,.1f} GiB of memory, "
                f"and this host has {free / 2**30:,.1f} free"
            )

    def check_outputs(self, worker: Worker) -> None:
        if self._problem is None:
            return
        try:
            self._error = max(self._error, self._scratch.judge(worker, self._problem))
        except Mismatch as mismatch:
            raise Failure(str(mismatch)) from None
        if self._input_bytes() + self._output_bytes > _LARGE_BYTES:
            self._problem = None

    def _check_bandwidth(self, call_ns: float) -> None:
        """A lazy result can have the right values by the time that it is saved."""
        limit = _BEYOND_BANDWIDTH * self.key.threads * self._sentinels.copy_bytes_per_ns()
        if self._output_bytes >= _BEYOND_CACHE_BYTES and self._output_bytes / call_ns > limit:
            raise Failure(
                f"{self._output_bytes / 2**20:.0f} MiB of output in {call_ns / 1e3:.1f} µs "
                "is beyond this host's bandwidth, so the call cannot have written it"
            )


def _require_declared(task: Task, hello: Hello) -> None:
    """A worker ignores fields that it does not know, and would then time something else."""
    if task.route and task.route not in hello.routes:
        raise Unsupported(f"the worker declares no route {task.route}")
    if not hello.views and any(recipe.view for recipe in task.workload.inputs):
        raise Unsupported("the worker does not declare that it takes views")
