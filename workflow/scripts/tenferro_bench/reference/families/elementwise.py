import numpy as np

from . import Array, moving, streaming


def add(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs + rhs]


def add_chain(lhs: Array, rhs: Array, *, length: int) -> list[Array]:
    """Adds `rhs` again and again, each time to the sum before."""
    return [lhs + length * rhs]


def subtract(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs - rhs]


def multiply(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs * rhs]


def divide(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs / rhs]


def fmod(lhs: Array, rhs: Array) -> list[Array]:
    """With the sign of `lhs`."""
    return [np.fmod(lhs, rhs)]


def power(lhs: Array, rhs: Array) -> list[Array]:
    return [np.power(lhs, rhs)]


def maximum(lhs: Array, rhs: Array) -> list[Array]:
    return [np.maximum(lhs, rhs)]


def minimum(lhs: Array, rhs: Array) -> list[Array]:
    return [np.minimum(lhs, rhs)]


def less(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs < rhs]


def where(condition: Array, lhs: Array, rhs: Array) -> list[Array]:
    return [np.where(condition, lhs, rhs)]


def clip(values: Array, low: Array, high: Array) -> list[Array]:
    return [np.clip(values, low, high)]


def negative(values: Array) -> list[Array]:
    return [np.negative(values)]


def abs(values: Array) -> list[Array]:
    return [np.abs(values)]


def sign(values: Array) -> list[Array]:
    return [np.sign(values)]


def conj(values: Array) -> list[Array]:
    return [np.conj(values)]


def sqrt(values: Array) -> list[Array]:
    return [np.sqrt(values)]


def exp(values: Array) -> list[Array]:
    return [np.exp(values)]


def expm1(values: Array) -> list[Array]:
    return [np.expm1(values)]


def log(values: Array) -> list[Array]:
    return [np.log(values)]


def log1p(values: Array) -> list[Array]:
    return [np.log1p(values)]


def sin(values: Array) -> list[Array]:
    return [np.sin(values)]


def cos(values: Array) -> list[Array]:
    return [np.cos(values)]


def tanh(values: Array) -> list[Array]:
    return [np.tanh(values)]


def rsqrt(values: Array) -> list[Array]:
    return [1 / np.sqrt(values)]


def log1p_exp_mul(lhs: Array, rhs: Array) -> list[Array]:
    return [np.exp(np.log1p(lhs)) * rhs]


def tanh_chain(values: Array, *, length: int) -> list[Array]:
    for _ in range(length):
        values = np.tanh(values)
    return [values]


GRADIENTS = {
    "add": lambda cotangent, lhs, rhs: [cotangent, cotangent],
    "add_chain": lambda cotangent, lhs, rhs, length: [cotangent, length * cotangent],
}

_BOUND_BY_MEMORY = (
    add,
    subtract,
    multiply,
    divide,
    maximum,
    minimum,
    where,
    clip,
    negative,
    abs,
    sign,
    conj,
)
COSTS = {operation.__name__: streaming for operation in _BOUND_BY_MEMORY} | {
    "less": lambda lhs, rhs: moving(lhs.bytes + rhs.bytes, lhs.bytes // lhs.item_bytes)
}
