"""The right answer to a task, and the judgement of a worker's."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from ..model.task import Task
from .families import Array, Claims, Cost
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
    invariants: Callable[..., Claims] | None
    any_axis_order: bool

    def judge(self, outputs: Sequence[Array], gradients: Sequence[Array]) -> float:
        """The largest relative error. Raises Mismatch with the first fault."""
        claims = _paired("output", outputs, self.outputs)
        if self.invariants:
            with np.errstate(all="ignore"):
                claims = self.invariants(list(outputs), self.outputs, *self.inputs)
        claims |= _paired("gradient", gradients, self.gradients)
        return max(_error(name, *pair, self.tolerance) for name, pair in claims.items())


def _family(task: Task) -> ModuleType:
    return importlib.import_module(f"{__package__}.families.{task.family}")


def cost(task: Task) -> Cost:
    """Known before anything is allocated."""
    workload = task.workload
    rule = getattr(_family(task), "COSTS", {}).get(workload.op)
    return rule(*workload.inputs, **workload.params) if rule else Cost()


def pose(task: Task) -> Problem:
    workload, family = task.workload, _family(task)
    inputs = make_inputs(workload)
    outputs = [np.asarray(o) for o in getattr(family, workload.op)(*inputs, **workload.params)]
    # Any answer is close to a reference that has underflowed or overflowed.
    if not all(output.any() and np.isfinite(output).all() for output in outputs):
        raise ValueError("an output is all zero, or not finite")
    cotangent, gradients = None, []
    if task.gradients:
        rule = getattr(family, "GRADIENTS", {}).get(workload.op)
        if rule is None:
            raise ValueError(f"{workload.op} has no reference gradient")
        cotangent = normal(generator(workload, "cotangent"), outputs[0].shape, outputs[0].dtype)
        gradients = rule(cotangent, *inputs, **workload.params)
    return Problem(
        inputs,
        outputs,
        cotangent,
        gradients,
        workload.tolerance,
        invariants=getattr(family, "INVARIANTS", {}).get(workload.op),
        any_axis_order=getattr(family, "ANY_AXIS_ORDER", False),
    )


def _paired(kind: str, given: Sequence[Array], right: Sequence[Array]) -> Claims:
    """Checks all but the values."""
    if len(given) != len(right):
        raise Mismatch(f"{len(given)} {kind}s came back, not {len(right)}")
    pairs = {f"{kind} {index}": pair for index, pair in enumerate(zip(given, right, strict=True))}
    for name, (found, wanted) in pairs.items():
        if found.dtype != wanted.dtype:
            raise Mismatch(f"{name} has dtype {found.dtype}, not {wanted.dtype}")
        if found.shape != wanted.shape:
            raise Mismatch(f"{name} has shape {found.shape}, not {wanted.shape}")
        if not np.isfinite(found).all():
            raise Mismatch(f"{name} holds NaN or infinity")
    return pairs


def _error(name: str, given: Array, right: Array, tolerance: float | None) -> float:
    tolerance = tolerance or TOLERANCES.get(given.dtype.name, 0)
    with np.errstate(all="ignore"):
        wide = np.result_type(given, right, np.float64)
        distance = np.linalg.norm(np.subtract(given, right, dtype=wide).ravel("K"))
        error = float(distance / np.linalg.norm(right.astype(wide, copy=False).ravel("K")))
    if distance and not error <= tolerance:
        raise Mismatch(f"{name} is wrong: its relative error is {error:.2e}, above {tolerance:g}")
    return error if distance else 0
