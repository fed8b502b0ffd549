import numpy as np

from . import Array, Claims, adjoint

ANY_AXIS_ORDER = True


def solve(matrix: Array, rhs: Array) -> list[Array]:
    return [np.linalg.solve(matrix, rhs)]


def svd(matrix: Array) -> list[Array]:
    """U, the singular values from the largest down, and Vᴴ. Thin."""
    return list(np.linalg.svd(matrix, full_matrices=False))


def qr(matrix: Array) -> list[Array]:
    """Thin."""
    return list(np.linalg.qr(matrix))


def eigh(matrix: Array) -> list[Array]:
    """The eigenvalues from the smallest up, and the eigenvectors as columns."""
    return list(np.linalg.eigh(matrix))


def _orthonormal(columns: Array) -> tuple[Array, Array]:
    gram = adjoint(columns) @ columns
    return gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape)


def _svd_claims(given: list[Array], right: list[Array], matrix: Array) -> Claims:
    left, values, right_adjoint = given
    return {
        "S": (values, right[1]),
        "U S Vᴴ": (left * values[..., None, :] @ right_adjoint, matrix),
        "Uᴴ U": _orthonormal(left),
        "Vᴴ V": _orthonormal(adjoint(right_adjoint)),
    }


def _qr_claims(given: list[Array], _: list[Array], matrix: Array) -> Claims:
    q, r = given
    return {"Q R": (q @ r, matrix), "Qᴴ Q": _orthonormal(q), "R's triangle": (r, np.triu(r))}


def _eigh_claims(given: list[Array], right: list[Array], matrix: Array) -> Claims:
    values, vectors = given
    return {
        "Λ": (values, right[0]),
        "A V": (matrix @ vectors, vectors * values[..., None, :]),
        "Vᴴ V": _orthonormal(vectors),
    }


INVARIANTS = {"svd": _svd_claims, "qr": _qr_claims, "eigh": _eigh_claims}
