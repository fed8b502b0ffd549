"""A product of row-major matrices, which cuBLASLt sees as their transposes: Cᵀ = Bᵀ Aᵀ."""

import math
from ctypes import byref, c_int, c_int32, c_int64, c_uint64, c_void_p, sizeof
from functools import cache
from typing import Any

import cupy
import numpy as np
from prepared import Unsupported
from with_cupy import Array, Call, data_type

from . import api

COMPUTE_TYPES = {"float32": api.COMPUTE_32F, "float64": api.COMPUTE_64F}

_WORKSPACE_BYTES = 32 << 20
"""What NVIDIA recommends from Hopper on. Earlier cards need less."""


def _made(create: Call, *arguments: int) -> c_void_p:
    create(byref(made := c_void_p()), *arguments)
    return made


def _set(setter: Call, target: c_void_p, attribute: int, value: Any) -> None:
    setter(target, attribute, byref(value), sizeof(value))


@cache
def _handle() -> c_void_p:
    return _made(api.create)


def _transposed(shape: tuple[int, ...], element: int) -> c_void_p:
    *batch, rows, columns = shape
    layout = _made(api.create_layout, element, columns, rows, columns)
    if batch:
        count, step = c_int32(math.prod(batch)), c_int64(rows * columns)
        _set(api.set_layout, layout, api.MATRIX_LAYOUT_BATCH_COUNT, count)
        _set(api.set_layout, layout, api.MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, step)
    return layout


def _algorithm(descriptor: c_void_p, *layouts: c_void_p) -> Any:
    """The first choice of cuBLASLt's heuristic."""
    preference, limit = _made(api.create_preference), c_uint64(_WORKSPACE_BYTES)
    _set(api.set_preference, preference, api.MATMUL_PREF_MAX_WORKSPACE_BYTES, limit)
    best, found = api.HeuristicResult(), c_int()
    api.heuristic(_handle(), descriptor, *layouts, preference, 1, byref(best), byref(found))
    if not found.value or best.state:
        raise Unsupported("cuBLASLt has no algorithm for this product")
    return best.algo


def prepare(lhs: Array, rhs: Array) -> Call:
    if min(lhs.ndim, rhs.ndim) < 2 or lhs.shape[:-2] != rhs.shape[:-2]:
        raise Unsupported("this worker multiplies two matrices, or two equal batches of them")
    element, dtype, shape = data_type(lhs, rhs), lhs.dtype, (*lhs.shape[:-1], rhs.shape[-1])
    handle, descriptor = _handle(), _made(api.create_descriptor, COMPUTE_TYPES[dtype.name], element)
    a, b, c = (_transposed(each, element) for each in (lhs.shape, rhs.shape, shape))
    algorithm = _algorithm(descriptor, b, a, c, c)
    workspace = cupy.empty(_WORKSPACE_BYTES, np.uint8)
    one, zero = (byref(np.ctypeslib.as_ctypes_type(dtype)(value)) for value in (1, 0))

    def call(lhs: Array, rhs: Array) -> Array:
        product = cupy.empty(shape, dtype)
        api.matmul(
            *(handle, descriptor),
            *(one, rhs.data.ptr, b, lhs.data.ptr, a),
            *(zero, product.data.ptr, c, product.data.ptr, c),
            *(algorithm, workspace.data.ptr, _WORKSPACE_BYTES, None),
        )
        return product

    return call
