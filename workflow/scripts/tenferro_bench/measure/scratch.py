"""A case's arrays on disk: the inputs that a worker loads, and the outputs that it leaves."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from ..model.task import Task
from ..reference.check import Mismatch, Problem, pose
from ..reference.families import Array
from ..reference.inputs import make_inputs, strides
from .worker import Output, Worker

_MOST_INPUT_BYTES = 2 << 30


class Scratch:
    """Keeps inputs between rounds up to a cap. Being seeded, they can always be made again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._kept: dict[str, tuple[int, list[dict[str, object]]]] = {}
        self._problems = WeakValueDictionary[str, Problem]()

    def problem(self, task: Task) -> Problem:
        """Rows that ask the same share one, for as long as any of them holds it."""
        key = task.workload_key()
        return self._problems.get(key) or self._problems.setdefault(key, pose(task))

    def request(self, task: Task, threads: int, problem: Problem | None) -> dict[str, object]:
        """The fields of a `load`, whose files are then there."""
        request: dict[str, object] = {
            "op": task.workload.op,
            "route": task.route,
            "params": task.workload.params,
            "inputs": self.inputs(task, problem.inputs if problem else None),
            "threads": threads,
        }
        if problem and problem.cotangent is not None:
            request["cotangent"] = self._save(task.workload_key(), "cotangent", problem.cotangent)
        return request

    def inputs(self, task: Task, made: list[Array] | None = None) -> list[dict[str, object]]:
        name, recipes = task.workload_key(), task.workload.inputs
        if name not in self._kept:
            size = sum(recipe.bytes for recipe in recipes)
            while self._kept and size + self._bytes() > _MOST_INPUT_BYTES:
                shutil.rmtree(self.folder / self._kept.popitem()[0])
            described = [
                self._save(name, f"input{index}", array)
                | ({"strides": strides(recipes[index])} if recipes[index].view else {})
                for index, array in enumerate(made or make_inputs(task.workload))
            ]
            self._kept[name] = size, described
        return self._kept[name][1]

    def _bytes(self) -> int:
        return sum(size for size, _ in self._kept.values())

    def _save(self, name: str, stem: str, array: Array) -> dict[str, object]:
        path = self.folder / name / f"{stem}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, array)
        return {"path": str(path)}

    def judge(self, worker: Worker, problem: Problem) -> float:
        folder = self.folder / "outputs"
        folder.mkdir(exist_ok=True)
        try:
            reply = worker.outputs(folder)
            outputs, gradients = (
                [_read(folder, output, problem.any_axis_order) for output in described]
                for described in (reply.outputs, reply.gradients)
            )
            return problem.judge(outputs, gradients)
        finally:
            # A file left over from one call must never answer for another.
            for left in folder.glob("*"):
                shutil.rmtree(left) if left.is_dir() else left.unlink()


def _read(folder: Path, output: Output, any_axis_order: bool) -> Array:
    try:
        with (folder / output.path).open("rb") as file:
            array: Array = np.lib.format.read_array(file)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise Mismatch(f"{output.path.name} is not a readable .npy file: {error}") from None
    if output.aliases_input:
        raise Mismatch("an output is a view of an input, not a new array")
    if output.strides is not None and not is_dense(array.shape, output.strides, any_axis_order):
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
