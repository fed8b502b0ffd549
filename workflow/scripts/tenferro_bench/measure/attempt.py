"""One row in the making: its inputs, its rounds so far, and the check that ends each."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..model.run import Hello, Round, Row, Status
from ..model.task import RowKey, Task
from ..reference.check import Mismatch, Problem, pose
from ..reference.families import Array
from ..reference.inputs import strides
from .batches import Batch, calibrate
from .watch import Watch
from .worker import Failure, Output, Reading, Unsupported, Worker


class Attempt:
    def __init__(self, key: RowKey, task: Task, scratch: Path) -> None:
        self.key, self.task = key, task
        self._inputs, self._outputs = scratch / key.id, scratch / "outputs"
        self._posed: tuple[Problem, dict[str, object]] | None = None
        self._batch: Batch | None = None
        self._rounds: list[Round] = []
        self._error = 0.0
        self._timed_ns = 0
        self._probed = False
        self._ending: tuple[Status, str] | None = None

    @property
    def open(self) -> bool:
        return self._ending is None

    def close(self, status: Status, reason: str) -> None:
        self._ending = status, reason

    def row(self) -> Row:
        if self._ending:
            return Row(key=self.key, task=self.task, status=self._ending[0], reason=self._ending[1])
        return Row(
            key=self.key,
            task=self.task,
            status="ok",
            calls=self._batch.calls if self._batch else 0,
            hold=self._batch.hold if self._batch else 0,
            error=self._error,
            rounds=tuple(self._rounds),
            timed_ns=self._timed_ns,
        )

    def run_round(self, index: int, worker: Worker, watch: Watch) -> None:
        """Raises Failure or Unsupported."""

        def clock(calls: int, hold: int) -> Reading:
            reading = worker.time(calls, hold)
            self._timed_ns += reading.ns
            return reading

        _require_declared(self.task, worker.hello)
        problem, request = self._posed = self._posed or self._pose()
        loaded = worker.load(request)
        threads = worker.hello.threads if loaded.threads is None else loaded.threads
        if threads not in (None, self.key.threads):
            raise Failure(f"asked for {self.key.threads} thread(s), the library has {threads}")

        clock(1, 1)  # The priming call.
        effort, readings = self.task.effort, []
        start = watch.usage()
        if effort.samples:
            output_bytes = sum(output.nbytes for output in problem.outputs)
            batch = self._batch = self._batch or calibrate(clock, self.task.timing, output_bytes)
            for _ in range(0 if batch.slow else effort.warmups):
                batch.time(clock)
            start = watch.usage()
            count = 1 if batch.slow else effort.samples_in(index)
            readings = [batch.time(clock) for _ in range(count)]
        usage = watch.usage().since(start)

        self._error = max(self._error, self._check(worker, problem))
        masks = watch.checked_masks()
        if readings and masks is None and not self._probed:  # Masks are proof enough.
            self._probed = watch.check_busy(usage, lambda: batch.time(clock))
        self._rounds.append(
            Round(
                batch_ns=tuple(reading.ns for reading in readings),
                wall_ns=usage.wall_ns,
                cpu_ns=usage.cpu_ns,
                page_faults=usage.page_faults,
                threads=threads,
                thread_masks=masks,
            )
        )

    def _pose(self) -> tuple[Problem, dict[str, object]]:
        try:
            problem = pose(self.task)
        except (ValueError, TypeError, IndexError, MemoryError) as error:
            raise Failure(f"the reference cannot compute this case: {error}") from None
        self._inputs.mkdir(parents=True)

        def save(name: str, array: Array) -> dict[str, object]:
            path = self._inputs / f"{name}.npy"
            np.save(path, array)
            return {"path": str(path)}

        workload = self.task.workload
        inputs = [save(f"input{index}", array) for index, array in enumerate(problem.inputs)]
        for described, recipe in zip(inputs, workload.inputs, strict=True):
            if recipe.view:
                described["strides"] = strides(recipe)
        request: dict[str, object] = {
            "op": workload.op,
            "route": self.task.route,
            "params": workload.params,
            "inputs": inputs,
            "threads": self.key.threads,
            "device": "cpu",
        }
        if problem.cotangent is not None:
            request["cotangent"] = save("cotangent", problem.cotangent)
        return problem, request

    def _check(self, worker: Worker, problem: Problem) -> float:
        self._outputs.mkdir()
        try:
            reply = worker.outputs(self._outputs)
            outputs, gradients = (
                [_read(self._outputs, output) for output in described]
                for described in (reply.outputs, reply.gradients)
            )
            return problem.judge(outputs, gradients)
        except Mismatch as mismatch:
            raise Failure(str(mismatch)) from None
        finally:
            # A file left over from one call must never answer for another.
            shutil.rmtree(self._outputs, ignore_errors=True)


def _require_declared(task: Task, hello: Hello) -> None:
    """A worker ignores fields that it does not know, and would then time something else."""
    if task.route and task.route not in hello.routes:
        raise Unsupported(f"the worker declares no route {task.route}")
    if not hello.views and any(recipe.view for recipe in task.workload.inputs):
        raise Unsupported("the worker does not declare that it takes views")


def _read(folder: Path, output: Output) -> Array:
    try:
        with (folder / output.path).open("rb") as file:
            array: Array = np.lib.format.read_array(file)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise Mismatch(f"{output.path.name} is not a readable .npy file: {error}") from None
    if output.aliases_input:
        raise Mismatch("an output is a view of an input, not a new array")
    if output.strides is not None and not is_dense(array.shape, output.strides):
        raise Mismatch(f"an output is not dense: its strides are {output.strides}")
    return array


def is_dense(shape: Sequence[int], steps: Sequence[int]) -> bool:
    """Whether the strides are those of a row-major or a column-major array."""

    def packed(axes: Sequence[tuple[int, int]]) -> bool:
        size = 1
        for extent, step in axes:
            if extent > 1 and step != size:
                return False
            size *= extent
        return True

    axes = list(zip(shape, steps, strict=False))
    return len(shape) == len(steps) and (packed(axes) or packed(axes[::-1]))
