"""Each writes into a destination that the caller owns, which is then the output."""

import numpy as np

from . import Array, multiplying, streaming

ACCUMULATES = ("matmul_accumulate",)


def add_into(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs + rhs]


def subtract_into(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs - rhs]


def multiply_into(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs * rhs]


def divide_into(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs / rhs]


def negative_into(values: Array) -> list[Array]:
    return [-values]


def conj_into(values: Array) -> list[Array]:
    return [np.conj(values)]


def copy_into(values: Array) -> list[Array]:
    return [values]


def matmul_into(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs @ rhs]


def matmul_accumulate(lhs: Array, rhs: Array, start: Array) -> list[Array]:
    """The destination holds `start` before the call."""
    return [start + lhs @ rhs]


def linear_into(values: Array, weight: Array) -> list[Array]:
    return [values @ weight.T]


_ELEMENTWISE = (
    add_into,
    subtract_into,
    multiply_into,
    divide_into,
    negative_into,
    conj_into,
    copy_into,
)
COSTS = {operation.__name__: streaming for operation in _ELEMENTWISE} | {
    "matmul_into": lambda lhs, rhs: multiplying(lhs, rhs.shape[-1]),
    "matmul_accumulate": lambda lhs, rhs, _: multiplying(lhs, rhs.shape[-1]),
    "linear_into": lambda values, weight: multiplying(values, weight.shape[0]),
}
