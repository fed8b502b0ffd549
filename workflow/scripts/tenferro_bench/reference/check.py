"""The right answer to a task, and the judgement of a worker's."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.task import Task
from .families import Array
from .inputs import generator, make_inputs, normal

TOLERANCES = {"float64": 1e-10, "complex128": 1e-10, "float32": 1e-4, "complex64": 1e-4}


class Mismatch(Exception):
    pass


@dataclass(frozen=True)
class Problem:
    inputs: list[Array]
    outputs: list[Array]
    cotangent: Array | None
    gradients: list[Array]
    tolerance: float | None

    def judge(self, outputs: Sequence[Array], gradients: Sequence[Array]) -> float:
        """The largest relative error. Raises Mismatch with the first fault."""
        errors = [0.0]
        for kind, given, right in (
            ("output", outputs, self.outputs),
            ("gradient", gradients, self.gradients),
        ):
            if len(given) != len(right):
                raise Mismatch(f"{len(given)} {kind}s came back, not {len(right)}")
            for index, pair in enumerate(zip(given, right, strict=True)):
                errors.append(_error(f"{kind} {index}", *pair, self.tolerance))
        return max(errors)


def pose(task: Task) -> Problem:
    workload = task.workload
    family = importlib.import_module(f"{__package__}.families.{task.family}")
    inputs = make_inputs(workload)
    outputs = [np.asarray(o) for o in getattr(family, workload.op)(*inputs, **workload.params)]
    cotangent, gradients = None, []
    if task.gradients:
        rule = getattr(family, "GRADIENTS", {}).get(workload.op)
        if rule is None:
            raise ValueError(f"{workload.op} has no reference gradient")
        cotangent = normal(generator(workload, "cotangent"), outputs[0].shape, outputs[0].dtype)
        gradients = rule(cotangent, *inputs, **workload.params)
    return Problem(inputs, outputs, cotangent, gradients, workload.tolerance)


def _error(name: str, given: Array, right: Array, tolerance: float | None) -> float:
    if given.dtype != right.dtype:
        raise Mismatch(f"{name} has dtype {given.dtype}, not {right.dtype}")
    if given.shape != right.shape:
        raise Mismatch(f"{name} has shape {given.shape}, not {right.shape}")
    if not np.isfinite(given).all():
        raise Mismatch(f"{name} holds NaN or infinity")
    tolerance = tolerance or TOLERANCES.get(right.dtype.name, 0)
    with np.errstate(over="ignore"):
        wide = np.result_type(right, np.float64)
        distance = np.linalg.norm(np.subtract(given, right, dtype=wide).ravel())
        error = float(distance / (np.linalg.norm(right.astype(wide).ravel()) or 1))
    if not error <= tolerance:
        raise Mismatch(f"{name} is wrong: its relative error is {error:.2e}, above {tolerance:g}")
    return error
