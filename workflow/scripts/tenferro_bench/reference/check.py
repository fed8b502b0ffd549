"""The right answer to a task, and the judgement of a worker's."""

import importlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from ..model.task import Task
from .families import Array, Claims, Cost
from .inputs import generator, make_inputs, normal, seed_of

TOLERANCES = {"float64": 1e-10, "complex128": 1e-10, "float32": 1e-4, "complex64": 1e-4}

TF32_TOLERANCE = 2e-3
"""TF32 keeps 10 bits of each factor, which costs a product about 3e-4."""

_CHUNK = 1 << 18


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
    views: bool
    accumulates: bool
    on_host: bool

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
    """Known before anything is allocated. With no rule, the outputs are as large as the inputs."""
    workload = task.workload
    if rule := getattr(_family(task), "COSTS", {}).get(workload.op):
        found: Cost = rule(*workload.inputs, **workload.params)
        return found
    return Cost(working_bytes=sum(recipe.bytes for recipe in workload.inputs))


def pose(task: Task, inputs: list[Array] | None = None) -> Problem:
    """`inputs` are the workload's, if they have been made already."""
    workload, family = task.workload, _family(task)
    inputs = inputs or make_inputs(workload)
    outputs = [np.asarray(o) for o in getattr(family, workload.op)(*inputs, **workload.params)]
    # Any answer is close to a reference that has underflowed or overflowed.
    blank = workload.op in getattr(family, "ALL_ZERO", ())
    if not all(_finite(output) and (blank or _has_content(output)) for output in outputs):
        raise ValueError("an output is all zero, or not finite")
    cotangent, gradients = None, []
    if task.gradients:
        rule = getattr(family, "GRADIENTS", {}).get(workload.op)
        if rule is None:
            raise ValueError(f"{workload.op} has no reference gradient")
        random = generator([*map(seed_of, workload.inputs)], "cotangent")
        cotangent = normal(random, outputs[0].shape, outputs[0].dtype)
        gradients = rule(cotangent, *inputs, **workload.params)
    usual = 0 if getattr(family, "EXACT", False) else TF32_TOLERANCE if workload.tf32 else None
    return Problem(
        inputs,
        outputs,
        cotangent,
        gradients,
        workload.tolerance or usual,
        invariants=getattr(family, "INVARIANTS", {}).get(workload.op),
        any_axis_order=getattr(family, "ANY_AXIS_ORDER", False),
        views=getattr(family, "VIEWS", False),
        accumulates=workload.op in getattr(family, "ACCUMULATES", ()),
        on_host=workload.op in getattr(family, "ON_HOST", ()),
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
        if not _finite(found):
            raise Mismatch(f"{name} holds NaN or infinity")
    return pairs


def _chunks(*arrays: Array) -> Iterator[list[Array]]:
    """Blocks that fit in a cache, so that a large check allocates little, in any memory order."""
    if arrays[0].size <= _CHUNK:
        yield list(arrays)
        return
    axis = int(np.argmax(arrays[0].shape))
    for half in zip(*(np.array_split(array, 2, axis) for array in arrays), strict=True):
        yield from _chunks(*half)


def _finite(array: Array) -> bool:
    return all(np.isfinite(chunk).all() for (chunk,) in _chunks(array))


def _has_content(array: Array) -> bool:
    return array.dtype.kind not in "fc" or any(chunk.any() for (chunk,) in _chunks(array))


def _error(name: str, given: Array, right: Array, tolerance: float | None) -> float:
    tolerance = TOLERANCES.get(given.dtype.name, 0) if tolerance is None else tolerance
    wide, distance, size = np.result_type(given, right, np.float64), 0.0, 0.0
    with np.errstate(all="ignore"):
        for ours, theirs in _chunks(given, right):
            gap = np.subtract(ours, theirs, dtype=wide)
            distance = math.hypot(distance, np.linalg.norm(gap.ravel("K")))
            size = math.hypot(size, np.linalg.norm(theirs.astype(wide, copy=False).ravel("K")))
        error = float(np.divide(distance, size)) if distance else 0
    if not error <= tolerance:
        raise Mismatch(f"{name} is wrong: its relative error is {error:.2e}, above {tolerance:g}")
    return error
