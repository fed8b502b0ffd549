import math

from prepared import Unsupported, column_major, lacking

from .. import Call, Tensor


def permute(
    inputs: list[Tensor], shape: list[int], axes: list[int], strides: list[int] | None = None
) -> Call:
    steps = strides or column_major(shape)
    fastest_first = sorted(range(len(shape)), key=lambda axis: (steps[axis], shape[axis]))
    extents = [shape[axis] for axis in fastest_first]
    if sorted(steps) != column_major(extents) or math.prod(shape) != inputs[0].size:
        raise Unsupported("JAX has no views, so the source must fill its memory")
    # JAX is row-major, so both the source and the copy have their axes reversed.
    order = [fastest_first[::-1].index(axis) for axis in reversed(axes)]
    return lambda memory: memory.reshape(extents[::-1]).transpose(order).ravel()


OPERATIONS = {"permute": permute, "permute_into": lacking("JAX's arrays are immutable")}
