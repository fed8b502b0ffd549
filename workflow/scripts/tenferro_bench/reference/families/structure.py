"""Changes of shape or type, each into a new dense array."""

import math

import numpy as np

from ...model.task import Dtype, Input
from ..inputs import DTYPES
from . import Array, moving

EXACT = True


def transpose(matrix: Array) -> list[Array]:
    return [matrix.T]


def tril(matrix: Array) -> list[Array]:
    return [np.tril(matrix)]


def triu(matrix: Array) -> list[Array]:
    return [np.triu(matrix)]


def reshape(values: Array, *, shape: list[int]) -> list[Array]:
    """In row-major order."""
    return [values.reshape(shape)]


def broadcast_to(values: Array, *, shape: list[int]) -> list[Array]:
    """Of as many axes."""
    return [np.broadcast_to(values, shape)]


def astype(values: Array, *, dtype: Dtype) -> list[Array]:
    return [values.astype(DTYPES[dtype])]


def diagonal(matrices: Array) -> list[Array]:
    """Along the last two axes."""
    return [np.linalg.diagonal(matrices)]


def diag(vector: Array) -> list[Array]:
    return [np.diag(vector)]


COSTS = {
    "transpose": lambda x: moving(x.bytes, x.bytes),
    "tril": lambda x: moving(x.bytes // 2, x.bytes),
    "triu": lambda x: moving(x.bytes // 2, x.bytes),
    "reshape": lambda x, shape: moving(x.bytes, x.bytes),
    "broadcast_to": lambda x, shape: moving(x.bytes, math.prod(shape) * x.item_bytes),
    "astype": lambda x, dtype: moving(x.bytes, Input(shape=x.shape, dtype=dtype).bytes),
    "diagonal": lambda x: moving(*[x.bytes // x.shape[-1]] * 2),
    "diag": lambda x: moving(x.bytes, x.bytes * x.shape[0]),
}
