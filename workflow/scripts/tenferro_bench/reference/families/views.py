"""New descriptions of an input's own memory. Nothing is copied."""

import math

import numpy as np

from . import Array, Cost

EXACT = True
VIEWS = True


def reshape_view(values: Array, *, shape: list[int]) -> list[Array]:
    """In row-major order."""
    return [values.reshape(shape)]


def transpose_view(matrix: Array) -> list[Array]:
    return [matrix.T]


def slice_view(vector: Array, *, start: int, stop: int, step: int) -> list[Array]:
    return [vector[start:stop:step]]


def broadcast_view(values: Array, *, shape: list[int]) -> list[Array]:
    """Of as many axes."""
    return [np.broadcast_to(values, shape)]


# The check writes the view out.
COSTS = {"broadcast_view": lambda x, shape: Cost(working_bytes=math.prod(shape) * x.item_bytes)}
