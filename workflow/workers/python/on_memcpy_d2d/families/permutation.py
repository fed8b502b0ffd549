import math

import cupy
from cupy.cuda import runtime
from prepared import Prepared, Unsupported, column_major
from with_cupy import Array, into

_DEFAULT_STREAM = 0


def permute_into(
    inputs: list[Array], shape: list[int], axes: list[int], strides: list[int] | None = None
) -> Prepared:
    if axes != sorted(axes) or strides not in (None, column_major(shape)):
        raise Unsupported("cudaMemcpyAsync cannot reorder elements")
    destination = cupy.empty(math.prod(shape), inputs[0].dtype)
    size, kind = destination.nbytes, runtime.memcpyDeviceToDevice

    def call(memory: Array) -> None:
        runtime.memcpyAsync(destination.data.ptr, memory.data.ptr, size, kind, _DEFAULT_STREAM)

    return into(destination, call)


OPERATIONS = {"permute_into": permute_into}
