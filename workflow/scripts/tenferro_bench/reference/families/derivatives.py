"""The sum of the elements of an operation's results, and its derivatives, for real matrices.

Each loss gives its value and the closed form of its gradient for every input.
"""

from collections.abc import Callable

import numpy as np

from . import Array, adjoint

ANY_AXIS_ORDER = True


def loss(*inputs: Array, sum_of: str) -> list[Array]:
    return _evaluate(sum_of, inputs)[:1]


def backward(*inputs: Array, sum_of: str) -> list[Array]:
    """The loss, and its gradient for every input."""
    return _evaluate(sum_of, inputs)


def vjp(*inputs: Array, sum_of: str, spelling: str = "") -> list[Array]:
    """The loss, and its gradient for the first input."""
    return _evaluate(sum_of, inputs)[:2]


def jvp(*inputs: Array, sum_of: str, spelling: str = "") -> list[Array]:
    """The loss, and its slope as the first input moves along the last, which is the tangent."""
    value, gradient = vjp(*inputs[:-1], sum_of=sum_of)
    return [value, (gradient * inputs[-1]).sum()]


def _evaluate(sum_of: str, inputs: tuple[Array, ...]) -> list[Array]:
    if sum_of not in _LOSSES:
        raise ValueError(f"sum_of is one of {', '.join(_LOSSES)}, not {sum_of!r}")
    return _LOSSES[sum_of](*inputs)


def _matmul(lhs: Array, rhs: Array) -> list[Array]:
    product = lhs @ rhs
    ones = np.ones_like(product)
    return [product.sum(), ones @ adjoint(rhs), adjoint(lhs) @ ones]


def _solve(matrix: Array, rhs: Array) -> list[Array]:
    solution = np.linalg.solve(matrix, rhs)
    for_rhs = np.linalg.solve(adjoint(matrix), np.ones_like(solution))
    return [solution.sum(), -for_rhs @ adjoint(solution), for_rhs]


def _svd_s(matrix: Array) -> list[Array]:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return [values.sum(), left @ right]


def _eigh(matrix: Array) -> list[Array]:
    """The eigenvalues sum to the trace."""
    identity = np.eye(matrix.shape[-1], dtype=matrix.dtype)
    return [np.linalg.trace(matrix).sum(), np.broadcast_to(identity, matrix.shape)]


def _qr(matrix: Array) -> list[Array]:
    """With the signs that Householder reflections give, as LAPACK's do."""
    q, r = np.linalg.qr(matrix)
    ones = np.ones_like(q)
    mixed = r @ adjoint(np.triu(np.ones_like(r))) - adjoint(ones) @ q
    symmetric = np.tril(mixed) + adjoint(np.tril(mixed, -1))
    return [q.sum() + r.sum(), adjoint(np.linalg.solve(r, adjoint(ones + q @ symmetric)))]


def _lu(matrix: Array) -> list[Array]:
    """With partial pivoting."""
    import scipy.linalg  # Slow to import, and no other reference needs it.

    pivots, lower, upper = scipy.linalg.lu(matrix)
    ones = np.ones_like(matrix)
    mixed = np.tril(adjoint(lower) @ np.tril(ones, -1), -1) + np.triu(
        np.triu(ones) @ adjoint(upper)
    )
    unmixed = adjoint(np.linalg.solve(upper, adjoint(np.linalg.solve(adjoint(lower), mixed))))
    return [lower.sum() + upper.sum(), pivots @ unmixed]


_LOSSES: dict[str, Callable[..., list[Array]]] = {
    "eigh": _eigh,
    "lu": _lu,
    "matmul": _matmul,
    "qr": _qr,
    "solve": _solve,
    "svd_s": _svd_s,
}
