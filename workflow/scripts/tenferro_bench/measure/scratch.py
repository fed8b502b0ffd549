"""A case's arrays on disk: the inputs that a worker loads, and the outputs that it leaves."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from ..model.run import Allocation
from ..model.task import Task, Workload
from ..reference.check import Mismatch, Problem, pose
from ..reference.families import Array
from ..reference.inputs import input_name, make_input, strides
from .process import Output, WorkerProcess

_MOST_INPUT_BYTES = 4 << 30
_MAPPED_BYTES = 1 << 20


class Scratch:
    """Keeps inputs between cases and rounds up to a cap. Being seeded, they can be made again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._kept: dict[Path, int] = {}
        """Each file's size, the least recently used first."""
        self._paths: dict[str, list[Path]] = {}
        self._problems = WeakValueDictionary[str, Problem]()

    def problem(self, task: Task) -> Problem:
        """Rows with the same workload key share one problem, while any of them holds it."""
        key = task.workload_key()
        if not (found := self._problems.get(key)):
            found = self._problems[key] = pose(task, list(map(_open, self.inputs(task))))
        return found

    def request(self, task: Task, threads: int, problem: Problem | None) -> dict[str, object]:
        """Returns the fields of a `load`, and writes the files that they name."""
        request: dict[str, object] = {
            "op": task.workload.op,
            "route": task.route,
            "params": task.workload.params,
            "inputs": [
                {"path": str(path)} | ({"strides": strides(recipe)} if recipe.view else {})
                for path, recipe in zip(self.inputs(task), task.workload.inputs, strict=True)
            ],
            "threads": threads,
        }
        if task.workload.tf32:
            request["tf32"] = True
        if problem and problem.cotangent is not None:
            np.save(path := self.folder / f"{task.workload_key()}.npy", problem.cotangent)
            request["cotangent"] = {"path": str(path)}
        return request

    def free_bytes(self) -> int:
        """The disk's free space, counting that of the kept inputs, which can be removed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return shutil.disk_usage(self.folder).free + sum(self._kept.values())

    def make_room(self, size: int, keep: Sequence[Path] = ()) -> None:
        """Removes the least recently used inputs, until the disk has `size` bytes free."""
        for path in [path for path in self._kept if path not in keep]:
            if shutil.disk_usage(self.folder).free >= size:
                break
            self._forget(path)

    def _forget(self, path: Path) -> None:
        del self._kept[path]
        path.unlink()

    def inputs(self, task: Task) -> list[Path]:
        workload, key = task.workload, task.workload_key()
        if key not in self._paths:
            names = (input_name(workload, index) for index in range(len(workload.inputs)))
            self._paths[key] = [self.folder / f"{name}.npy" for name in names]
        for index, path in enumerate(paths := self._paths[key]):
            if path not in self._kept:
                self._write(workload, index, paths)
            self._kept[path] = self._kept.pop(path)
        return paths

    def _write(self, workload: Workload, index: int, paths: Sequence[Path]) -> None:
        size = workload.inputs[index].bytes
        excess = sum(self._kept.values()) + size - _MOST_INPUT_BYTES
        for path in [path for path in self._kept if path not in paths]:
            if excess <= 0:
                break
            excess -= self._kept[path]
            self._forget(path)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.make_room(size, keep=paths)
        np.save(paths[index], make_input(workload, index))
        self._kept[paths[index]] = size

    def judge(self, process: WorkerProcess, problem: Problem) -> tuple[float, list[Allocation]]:
        """The largest relative error, and the allocations that the worker counted."""
        folder = self.folder / "outputs"
        folder.mkdir(exist_ok=True)
        self.make_room(2 * sum(output.nbytes for output in problem.outputs))
        try:
            reply = process.outputs(folder)
            wanted = "cpu" if problem.on_host else process.device
            if others := {each.device for each in reply.outputs + reply.gradients} - {wanted}:
                raise Mismatch(f"an output is on the device {min(others)}, not on {wanted}")
            outputs, gradients = (
                [_read(folder, output, problem) for output in described]
                for described in (reply.outputs, reply.gradients)
            )
            counted = [
                Allocation(**output.allocated.model_dump(), output_bytes=array.nbytes)
                for output, array in zip(reply.outputs, outputs, strict=True)
                if output.allocated
            ]
            return problem.judge(outputs, gradients), counted
        finally:
            # A file left over from one call must never pass for the output of another.
            for left in folder.glob("*"):
                if left.is_dir():
                    shutil.rmtree(left)
                else:
                    left.unlink()


def _open(path: Path) -> Array:
    if path.stat().st_size > _MAPPED_BYTES:
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    with path.open("rb") as file:
        array: Array = np.lib.format.read_array(file)
    return array


def _read(folder: Path, output: Output, problem: Problem) -> Array:
    try:
        array = _open(folder / output.path)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise Mismatch(f"{output.path.name} is not a readable .npy file: {error}") from None
    if problem.views:
        if not output.aliases_input:
            raise Mismatch("an output is not a view: the worker does not say `aliases_input`")
    elif output.aliases_input:
        raise Mismatch("an output is a view of an input, not a new array")
    elif output.strides is not None and not is_dense(
        array.shape, output.strides, problem.any_axis_order
    ):
        raise Mismatch(f"an output is not dense: its strides are {output.strides}")
    return array


def is_dense(shape: Sequence[int], steps: Sequence[int], any_axis_order: bool) -> bool:
    """Row-major or column-major, unless any order of the axes will do."""

    def packed(axes: Sequence[tuple[int, int]]) -> bool:
        size = 1
        for step, extent in axes:
            if extent > 1 and step != size:
                return False
            size *= extent
        return True

    axes = list(zip(steps, shape, strict=False))
    orders = [sorted(axes)] if any_axis_order else [axes, axes[::-1]]
    return len(shape) == len(steps) and any(map(packed, orders))
