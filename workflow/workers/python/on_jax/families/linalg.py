from functools import partial

from jax.numpy import linalg
from jax.scipy import linalg as scipy
from prepared import Prepared, namesakes

from .. import WITH_VECTORS, Call, Tensor


def lu_factor(_: list[Tensor]) -> Prepared:
    return Prepared(scipy.lu_factor, collect=lambda result: (result[0], result[1].astype("int64")))


def pinv(_: list[Tensor], rtol: float | None = None) -> Call:
    return partial(linalg.pinv, rtol=rtol)


def lu_solve(inputs: list[Tensor]) -> Prepared:
    matrix, rhs = inputs
    arguments = [*scipy.lu_factor(matrix), rhs]
    return Prepared(lambda packed, swaps, rhs: scipy.lu_solve((packed, swaps), rhs), arguments)


# By default JAX averages a symmetric input with its adjoint, which no other library does.
_SYMMETRIC = {"symmetrize_input": False}

OPERATIONS: dict[str, Call] = {
    **namesakes(linalg, "det eig eigvals inv qr slogdet solve svdvals"),
    "cholesky": lambda _: partial(linalg.cholesky, **_SYMMETRIC),
    "eigh": lambda _: partial(linalg.eigh, **_SYMMETRIC),
    "eigvalsh": lambda _: Prepared(partial(linalg.eigvalsh, **_SYMMETRIC), note=WITH_VECTORS),
    "lstsq": lambda _: Prepared(
        lambda tall, rhs: linalg.lstsq(tall, rhs)[0], note="by SVD, not by QR"
    ),
    "lu": lambda _: scipy.lu,
    "lu_factor": lu_factor,
    "lu_solve": lu_solve,
    "norm": lambda _: linalg.matrix_norm,
    "pinv": pinv,
    "solve_triangular": lambda _: partial(scipy.solve_triangular, lower=True),
    "svd": lambda _: partial(linalg.svd, full_matrices=False),
    "svd_full": lambda _: linalg.svd,
}
