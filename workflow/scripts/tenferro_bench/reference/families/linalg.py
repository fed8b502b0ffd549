"""Of a matrix, or of each in a batch."""

import math
from collections.abc import Callable

import numpy as np

from ...model.task import Input
from . import Array, Claims, Cost, adjoint

ANY_AXIS_ORDER = True


def solve(matrix: Array, rhs: Array) -> list[Array]:
    return [np.linalg.solve(matrix, rhs)]


def solve_triangular(lower: Array, rhs: Array) -> list[Array]:
    import scipy.linalg  # Slow to import, and few references need it.

    return [scipy.linalg.solve_triangular(lower, rhs, lower=True)]


def lu_solve(matrix: Array, rhs: Array) -> list[Array]:
    """The matrix is factored before the clock."""
    return solve(matrix, rhs)


def lstsq(tall: Array, rhs: Array) -> list[Array]:
    """The solution alone, by QR with no pivoting."""
    return [np.linalg.pinv(tall) @ rhs]


def inv(matrix: Array) -> list[Array]:
    return [np.linalg.inv(matrix)]


def pinv(matrix: Array, *, rtol: float | None = None) -> list[Array]:
    return [np.linalg.pinv(matrix, rcond=rtol)]


def det(matrix: Array) -> list[Array]:
    sign, log = slogdet(matrix)
    return [sign * np.exp(log)]


def slogdet(matrix: Array) -> list[Array]:
    return list(np.linalg.slogdet(matrix))


def norm(matrix: Array, *, spelling: str = "") -> list[Array]:
    """Frobenius."""
    return [np.asarray(np.linalg.matrix_norm(matrix))]


def cholesky(matrix: Array) -> list[Array]:
    """The lower factor."""
    return [np.linalg.cholesky(matrix)]


def lu(matrix: Array) -> list[Array]:
    """P, L and U with A = P L U. Thin, with partial pivoting."""
    import scipy.linalg

    pivots, lower, upper = scipy.linalg.lu(matrix)
    return [pivots.astype(matrix.dtype), lower, upper]


def lu_factor(matrix: Array) -> list[Array]:
    """L and U in one square matrix, and the row, counted from 0, that each row is swapped with."""
    import scipy.linalg

    packed, swaps = scipy.linalg.lu_factor(matrix)
    return [packed, swaps.astype(np.int64)]


def qr(matrix: Array) -> list[Array]:
    """Thin."""
    return list(np.linalg.qr(matrix))


def svd(matrix: Array) -> list[Array]:
    """U, the singular values from the largest down, and Vᴴ. Thin."""
    return list(np.linalg.svd(matrix, full_matrices=False))


def svd_full(matrix: Array) -> list[Array]:
    return list(np.linalg.svd(matrix, full_matrices=True))


def svdvals(matrix: Array) -> list[Array]:
    return [np.linalg.svdvals(matrix)]


def eigh(matrix: Array) -> list[Array]:
    """The eigenvalues from the smallest up, and the eigenvectors as columns."""
    return list(np.linalg.eigh(matrix))


def eigvalsh(matrix: Array) -> list[Array]:
    return [np.linalg.eigvalsh(matrix)]


def eig(matrix: Array) -> list[Array]:
    """Complex eigenvalues in any order, and eigenvectors of any length as columns."""
    return [part.astype(np.result_type(matrix, np.complex64)) for part in np.linalg.eig(matrix)]


def eigvals(matrix: Array) -> list[Array]:
    return eig(matrix)[:1]


def _orthonormal(columns: Array) -> tuple[Array, Array]:
    gram = adjoint(columns) @ columns
    return gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape)


def _svd_claims(given: list[Array], right: list[Array], matrix: Array) -> Claims:
    left, values, right_adjoint = given
    rank = values.shape[-1]
    product = left[..., :rank] * values[..., None, :] @ right_adjoint[..., :rank, :]
    return {
        "S": (values, right[1]),
        "U S Vᴴ": (product, matrix),
        "Uᴴ U": _orthonormal(left),
        "Vᴴ V": _orthonormal(adjoint(right_adjoint)),
    }


def _qr_claims(given: list[Array], _: list[Array], matrix: Array) -> Claims:
    q, r = given
    return {"Q R": (q @ r, matrix), "Qᴴ Q": _orthonormal(q), "R's triangle": (r, np.triu(r))}


def _unit_lower(matrix: Array) -> Array:
    return np.where(np.eye(matrix.shape[-2], matrix.shape[-1]), 1, np.tril(matrix, -1))


def _lu_claims(given: list[Array], _: list[Array], matrix: Array) -> Claims:
    pivots, lower, upper = given
    return {
        "P L U": (pivots @ lower @ upper, matrix),
        "Pᴴ P": _orthonormal(pivots),
        "P's zeros and ones": (pivots, pivots.real > 0.5),
        "L's triangle": (lower, _unit_lower(lower)),
        "U's triangle": (upper, np.triu(upper)),
    }


def _lu_factor_claims(given: list[Array], _: list[Array], matrix: Array) -> Claims:
    packed, swaps = given
    allowed, swapped = swaps.clip(0, swaps.shape[-1] - 1), np.array(matrix)
    for index in np.ndindex(swaps.shape):
        rows, pair = swapped[index[:-1]], [index[-1], allowed[index]]
        rows[pair] = rows[pair[::-1]]
    return {"the swaps": (swaps, allowed), "L U": (_unit_lower(packed) @ np.triu(packed), swapped)}


def _eigh_claims(given: list[Array], right: list[Array], matrix: Array) -> Claims:
    values, vectors = given
    return {
        "Λ": (values, right[0]),
        "A V": (matrix @ vectors, vectors * values[..., None, :]),
        "Vᴴ V": _orthonormal(vectors),
    }


def _eig_claims(given: list[Array], right: list[Array], matrix: Array) -> Claims:
    """A random matrix's eigenvalues are distinct, so each of ours must have its own nearest."""
    values = given[0]
    nearest = np.abs(right[0][..., :, None] - values[..., None, :]).argmin(-1)
    claims = {"Λ": (np.take_along_axis(values, nearest, -1), right[0])}
    for vectors in given[1:]:
        unit = vectors / np.linalg.norm(vectors, axis=-2, keepdims=True)
        claims["A V"] = matrix @ unit, unit * values[..., None, :]
    return claims


def _factoring(matrix: Input, *others: Input, **_: object) -> Cost:
    """Cholesky's count is the least of any factorisation."""
    *batch, rows, columns = matrix.shape
    flops = math.prod(batch) * rows * columns * min(rows, columns) // 3
    return Cost(least_flops=flops, working_bytes=2 * matrix.bytes + sum(x.bytes for x in others))


def _with_square_factors(matrix: Input) -> Cost:
    """Of an operation that may return a square for the longer side."""
    *_, rows, columns = matrix.shape
    least = _factoring(matrix)
    growth = math.ceil(max(rows, columns) / min(rows, columns))
    return Cost(least_flops=least.least_flops, working_bytes=growth * least.working_bytes)


INVARIANTS = {
    "svd": _svd_claims,
    "svd_full": _svd_claims,
    "qr": _qr_claims,
    "lu": _lu_claims,
    "lu_factor": _lu_factor_claims,
    "eigh": _eigh_claims,
    "eig": _eig_claims,
    "eigvals": _eig_claims,
}
_FACTORING = (solve, lstsq, inv, pinv, det, slogdet, cholesky, svdvals, eigvalsh)
COSTS: dict[str, Callable[..., Cost]] = {
    **dict.fromkeys([*INVARIANTS, *(each.__name__ for each in _FACTORING)], _factoring),
    **dict.fromkeys(["svd_full", "lu"], _with_square_factors),
}
