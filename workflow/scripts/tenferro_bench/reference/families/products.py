import math

from ...model.task import Input
from . import Array, Cost


def matmul(lhs: Array, rhs: Array) -> list[Array]:
    """Of two matrices, or two equal batches of them."""
    return [lhs @ rhs]


def _cost(lhs: Input, rhs: Input) -> Cost:
    size = math.prod(lhs.shape[:-1]) * rhs.shape[-1]
    flops = size * lhs.shape[-1] * (8 if lhs.is_complex else 2)
    return Cost(flops=flops, working_bytes=size * lhs.item_bytes)


COSTS = {"matmul": _cost}
