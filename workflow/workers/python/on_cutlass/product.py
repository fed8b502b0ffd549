"""A product of row-major matrices, by the kernel that CUTLASS takes by default for the card."""

from typing import Any

import cupy
import numpy as np
from prepared import Unsupported
from with_cupy import Array, Call, product_shape

from . import aside, cutlass

_FIRST_WITHOUT_KERNELS = 120


def prepare(lhs: Array, rhs: Array) -> Call:
    shape = product_shape(lhs, rhs)
    if not lhs.dtype == rhs.dtype == np.float64:
        raise Unsupported("this worker takes f64 only: CUTLASS's default for f32 is TF32")
    if (capability := cutlass.backend.utils.device.device_cc()) >= _FIRST_WITHOUT_KERNELS:
        raise Unsupported(
            f"CUTLASS's Python interface has no kernels for capability {capability / 10}"
        )
    plan = cutlass.Gemm(element=np.float64, layout=cutlass.LayoutType.RowMajor)
    # plan.run spends hundreds of microseconds of Python on finding the kernel and its arguments.
    # Those depend only on the output's address, and CuPy's pool gives the same few again and again.
    packed: dict[int, Any] = {}

    def call(lhs: Array, rhs: Array) -> Array:
        product = cupy.empty(shape, np.float64)
        if arguments := packed.get(product.data.ptr):
            arguments.operation.run(arguments)
        else:
            packed[product.data.ptr] = plan.run(lhs, rhs, product, product, sync=False)
        return product

    with aside():
        call(lhs, rhs)  # This compiles the kernel.
    return call
