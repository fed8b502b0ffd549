"""How a bench's ids are timed. The rest of the harness takes them for ordinary rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..catalog.config import EFFORTS
from ..measure.batches import Batch, Clock, calibrate
from ..measure.checks import Check
from ..measure.pending import PendingRow
from ..measure.process import Reading, WorkerProcess
from ..measure.scratch import Scratch
from ..model.places import SCRATCH
from ..model.run import Hello
from ..model.task import CRITERION, Lane, Subject, Task, Timing, Workload


def task_of(name: str) -> Task:
    workload, timing = (
        Workload(op=CRITERION, params={"id": name}, inputs=()),
        Timing(hold_bytes=None),
    )
    effort = EFFORTS["standard"]
    return Task(workload=workload, family=CRITERION, reference="", timing=timing, effort=effort)


def load_of(task: Task) -> Mapping[str, object]:
    """The fields of its `load`. Empty for a suite's task."""
    return {"id_hex": str(task.workload.params["id"]).encode().hex()} if task.is_of_a_bench else {}


class _RunsToItsEnd(Check):
    """A bench has no reference. It only runs to the end of its closure, which may assert."""

    _loaded = False

    def request(self, hello: Hello, threads: int, *, again: bool) -> dict[str, object]:
        sizing = not self._loaded
        self._loaded = True
        return {**load_of(self.task), "sizing": int(sizing)}

    def judge(self, process: WorkerProcess) -> None:
        process.outputs(Path())


@dataclass(frozen=True)
class _BenchBatch(Batch):
    """Its `hold` is the bench's own choice, and its `call_ns` includes a call's set-up."""

    @property
    def most_warm(self) -> float:
        """criterion's loops are long, so even a short batch gets the whole warm-up."""
        return math.inf

    def resized(self, calls: int) -> Self:
        return replace(self, calls=max(calls, self.hold))

    def time(self, clock: Clock) -> Reading:
        """A bench may leave any share of its time out, or compute its own."""
        reading = clock(self.calls, self.hold)
        return replace(reading, ns=max(1, reading.ns))


class BenchRow(PendingRow):
    @classmethod
    def alone(cls, name: str) -> Self:
        """For an id that is run outside any comparison."""
        task = task_of(name)
        key = Lane(subject=Subject(core=""), host="", threads=1).row_key(task)
        return cls(key, task, Scratch(SCRATCH))

    def _new_check(self) -> Check:
        return _RunsToItsEnd(self.task)

    def _calibrated(self, clock: Clock) -> Batch:
        """By wall time, since a call's set-up can take far longer than the call."""
        hold = self._loaded.hold if self._loaded else 1

        def wall_clock(calls: int, _: int) -> Reading:
            reading = clock(calls, hold)
            return Reading(reading.wall_ns, reading.elapsed_ns)

        batch = calibrate(wall_clock, self.task.timing.model_copy(update={"min_calls": hold}), 0)
        return replace(_BenchBatch(**vars(batch)), hold=hold)
