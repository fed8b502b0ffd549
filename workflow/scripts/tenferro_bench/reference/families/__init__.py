"""One module a family, in which each public function is an operation.

Its positional arguments are the inputs, and its keyword-only ones the parameters. A module may
also have these tables, by operation:

- GRADIENTS: a function of a cotangent and the same arguments, which gives one gradient an
  input. For complex values that is the adjoint of the derivative, applied to the cotangent.
- INVARIANTS, where the answer is not unique: a function of the worker's outputs, the
  reference's and the inputs, which gives the Claims that take the place of equal values.
- COSTS: a function of the inputs' recipes and the parameters, which gives a Cost.

ANY_AXIS_ORDER says that a library's own order of axes in memory is no lazy view here.
"""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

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


def adjoint(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)
