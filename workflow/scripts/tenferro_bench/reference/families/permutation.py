import math

import numpy as np

from ...model.task import Input
from . import Array, Cost, moving

EXACT = True


def permute(
    memory: Array, *, shape: list[int], axes: list[int], strides: list[int] | None = None
) -> list[Array]:
    """Views a vector with this shape and these strides, by default column-major ones.

    Axis k of the copy is axis `axes[k]` of the view. The copy's memory is column-major, and that
    memory, as a vector, is the output.
    """
    strides = strides or [math.prod(shape[:axis]) for axis in range(len(shape))]
    # Unlike as_strided, this refuses a view that leaves the memory.
    view = np.ndarray(shape, memory.dtype, memory, strides=[n * memory.itemsize for n in strides])
    return [view.transpose(axes).ravel("F")]


def permute_into(
    memory: Array, *, shape: list[int], axes: list[int], strides: list[int] | None = None
) -> list[Array]:
    """The same, into a destination that the caller owns."""
    return permute(memory, shape=shape, axes=axes, strides=strides)


def _cost(memory: Input, shape: list[int], **_: object) -> Cost:
    return moving(*[math.prod(shape) * memory.item_bytes] * 2)


COSTS = {"permute": _cost, "permute_into": _cost}
