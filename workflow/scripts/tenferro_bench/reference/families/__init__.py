"""One module a family, in which each public function is an operation.

Its positional arguments are the inputs, and its keyword-only ones the parameters. A module may
also have these tables, by operation:

- GRADIENTS: a function of a cotangent and the same arguments, which gives one gradient an
  input. For complex values that is the adjoint of the derivative, applied to the cotangent.
- INVARIANTS, where the answer is not unique: a function of the worker's outputs, the
  reference's and the inputs, which gives the Claims that take the place of equal values.
- COSTS: a function of the inputs' recipes and the parameters, which gives a Cost.
- ACCUMULATES names those whose every call changes the result.
- ALL_ZERO names those whose answer is zero on purpose.
- ON_HOST names those whose outputs are in the host's memory, whatever the device.

And these switches:

- ANY_AXIS_ORDER: a library's own order of axes in memory is no lazy view here.
- EXACT: values are only moved, so there is no tolerance.
- VIEWS: each output must share an input's memory.
"""

import math
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ...model.task import Input

Array = NDArray[Any]

Claims = dict[str, tuple[Array, Array]]
"""By name, what was found and what it must equal."""


@dataclass(frozen=True)
class Cost:
    """What one call must do. A figure that would mean nothing is None."""

    flops: int | None = None
    traffic_bytes: int | None = None
    working_bytes: int = 0
    """Outputs and partial results that are alive at once."""
    least_flops: int = 0
    """Where no count is fair to show: one that no algorithm gets under."""


def moving(read_bytes: int, written_bytes: int) -> Cost:
    return Cost(traffic_bytes=read_bytes + written_bytes, working_bytes=written_bytes)


def streaming(*inputs: Input, **_: object) -> Cost:
    """Of an operation that reads every input once, and writes one output."""
    size = math.prod(max(axes) for axes in zip(*_aligned(inputs), strict=True))
    return moving(sum(x.bytes for x in inputs), size * max(x.item_bytes for x in inputs))


def multiplying(lhs: Input, columns: int) -> Cost:
    """Of the product of `lhs` with a matrix of so many columns."""
    size = math.prod(lhs.shape[:-1]) * columns
    flops = size * lhs.shape[-1] * (8 if lhs.is_complex else 2)
    return Cost(flops=flops, working_bytes=size * lhs.item_bytes)


def _aligned(inputs: tuple[Input, ...]) -> list[tuple[int, ...]]:
    rank = max(len(x.shape) for x in inputs)
    return [(1,) * (rank - len(x.shape)) + x.shape for x in inputs]


def adjoint(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)
