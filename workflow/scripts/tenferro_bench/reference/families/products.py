import numpy as np

from . import Array, moving, multiplying


def matmul(lhs: Array, rhs: Array) -> list[Array]:
    """Of two matrices, or two equal batches of them."""
    return [lhs @ rhs]


def matmul_conj(lhs: Array, rhs: Array) -> list[Array]:
    """With `lhs` conjugated, and not transposed."""
    return [lhs.conj() @ rhs]


def tensordot(lhs: Array, rhs: Array) -> list[Array]:
    """Over the last axis of one matrix and the first of another."""
    return [np.tensordot(lhs, rhs, 1)]


def vdot(lhs: Array, rhs: Array) -> list[Array]:
    """Of two vectors, with `lhs` conjugated."""
    return [np.asarray(np.vdot(lhs, rhs))]


COSTS = {
    **dict.fromkeys(
        ["matmul", "matmul_conj", "tensordot"], lambda lhs, rhs: multiplying(lhs, rhs.shape[-1])
    ),
    "vdot": lambda lhs, rhs: moving(lhs.bytes + rhs.bytes, lhs.item_bytes),
}
