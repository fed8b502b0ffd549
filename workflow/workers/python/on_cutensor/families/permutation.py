import math
from functools import cache

import cupy
import numpy as np
from prepared import Prepared, column_major
from with_cupy import Array, data_type, into

from .. import cutensor

_COMPUTE_TYPES = {"float32": cutensor.COMPUTE_32F, "float64": cutensor.COMPUTE_64F}

_ALIGNMENT_BYTES = 256
"""Of every allocation, cudaMalloc's or CuPy's."""

_handle = cache(cutensor.create)


def _tensor(shape: list[int], strides: list[int], element: int) -> int:
    extents, steps = np.array(shape, np.int64), np.array(strides, np.int64)
    layout = len(shape), extents.ctypes.data, steps.ctypes.data
    return int(cutensor.createTensorDescriptor(_handle(), *layout, element, _ALIGNMENT_BYTES))


def _plan(memory: Array, shape: list[int], axes: list[int], strides: list[int]) -> int:
    element, permuted = data_type(memory), [shape[axis] for axis in axes]
    # A mode is the name of an axis. Each is named by its place in the source.
    source_modes, copy_modes = np.arange(len(shape), dtype=np.int32), np.array(axes, np.int32)
    operation = cutensor.createPermutation(
        _handle(),
        *(_tensor(shape, strides, element), source_modes.ctypes.data, cutensor.OP_IDENTITY),
        *(_tensor(permuted, column_major(permuted), element), copy_modes.ctypes.data),
        _COMPUTE_TYPES[memory.dtype.name],
    )
    usual = cutensor.createPlanPreference(_handle(), cutensor.ALGO_DEFAULT, cutensor.JIT_MODE_NONE)
    return int(cutensor.createPlan(_handle(), operation, usual, 0))


def permute_into(
    inputs: list[Array], shape: list[int], axes: list[int], strides: list[int] | None = None
) -> Prepared:
    (memory,) = inputs
    handle, plan = _handle(), _plan(memory, shape, axes, strides or column_major(shape))
    destination, one = cupy.empty(math.prod(shape), memory.dtype), np.ones(1, memory.dtype).ctypes

    def call(memory: Array) -> None:
        cutensor.permute(handle, plan, one.data, memory.data.ptr, destination.data.ptr)

    return into(destination, call)


OPERATIONS = {"permute_into": permute_into}
