from functools import partial

from prepared import Prepared, namesakes
from torch import linalg

from .. import Call, Tensor


def lu_factor(_: list[Tensor]) -> Prepared:
    return Prepared(linalg.lu_factor, collect=lambda result: (result.LU, result.pivots.long() - 1))


def pinv(_: list[Tensor], rtol: float | None = None) -> Call:
    return partial(linalg.pinv, rtol=rtol)


def lu_solve(inputs: list[Tensor]) -> Prepared:
    matrix, rhs = inputs
    return Prepared(linalg.lu_solve, [*linalg.lu_factor(matrix), rhs])


OPERATIONS: dict[str, Call] = {
    **namesakes(linalg, "cholesky det eig eigh eigvals eigvalsh inv lu qr slogdet solve svdvals"),
    "lstsq": lambda _: lambda tall, rhs: linalg.lstsq(tall, rhs, driver="gels").solution.clone(),
    "lu_factor": lu_factor,
    "lu_solve": lu_solve,
    "norm": lambda _: linalg.matrix_norm,
    "pinv": pinv,
    "solve_triangular": lambda _: partial(linalg.solve_triangular, upper=False),
    "svd": lambda _: partial(linalg.svd, full_matrices=False),
    "svd_full": lambda _: linalg.svd,
}
