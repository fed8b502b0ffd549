"""One call is a loop of the library's calls, each on operands of its own."""

import numpy as np

from . import Array, Claims, linalg, multiplying

ANY_AXIS_ORDER = True


def matmul_each(lhs: Array, rhs: Array) -> list[Array]:
    """Each pair of matrices along the first axis. The results are stacked after the clock."""
    return [lhs @ rhs]


def solve_each(matrices: Array, rhs: Array) -> list[Array]:
    return [np.linalg.solve(matrices, rhs)]


def solve_triangular_each(lower: Array, rhs: Array) -> list[Array]:
    return [np.linalg.solve(np.tril(lower), rhs)]


def qr_each(matrices: Array) -> list[Array]:
    """Every Q, stacked, and every R."""
    return linalg.qr(matrices)


def svd_each(matrices: Array) -> list[Array]:
    return linalg.svd(matrices)


def transpose_each(matrix: Array, *, rows: list[int], columns: list[int]) -> list[Array]:
    """A dense transpose of the leading block of each size, the columns changing fastest.

    Each block is a tensor of its own before the clock.
    """
    return [matrix[:height, :width].T for height in rows for width in columns]


def einsum_stream(
    lhs: Array, rhs: Array, *, calls: int, orders: list[int], gaps: list[int]
) -> list[Array]:
    """So many calls of `ij,jk->ik`, with an output each. They go round both lists.

    A call takes the leading squares of its order, stored with its gap between their columns.
    """
    sizes = (orders[call % len(orders)] for call in range(calls))
    return [lhs[:n, :n] @ rhs[:n, :n] for n in sizes]


def _residual(given: list[Array], _: list[Array], matrices: Array, rhs: Array) -> Claims:
    return {"A X": (matrices @ given[0], rhs)}


INVARIANTS = {
    "solve_each": _residual,
    "qr_each": linalg.INVARIANTS["qr"],
    "svd_each": linalg.INVARIANTS["svd"],
}
COSTS = {"matmul_each": lambda lhs, rhs: multiplying(lhs, rhs.shape[-1])}
