"""A function whose name ends in `_ex` returns LAPACK's status, and saves the test of it."""

from functools import partial
from operator import itemgetter

import torch
from prepared import Prepared, is_spelt, namesakes
from torch import linalg

from .. import Call, Tensor


def lu_factor(_: list[Tensor]) -> Prepared:
    return Prepared(linalg.lu_factor_ex, collect=lambda found: (found.LU, found.pivots.long() - 1))


def norm(inputs: list[Tensor], spelling: str | None = None) -> Call:
    """`matrix_norm` takes a square root for each complex element, and then squares it."""
    if is_spelt(spelling, "complex-elements") or not inputs[0].is_complex():
        whole: Call = linalg.matrix_norm
        return whole
    return lambda matrix: linalg.vector_norm(torch.view_as_real(matrix), dim=(-3, -2, -1))


def pinv(_: list[Tensor], rtol: float | None = None) -> Call:
    return partial(linalg.pinv, rtol=rtol)


def lu_solve(inputs: list[Tensor]) -> Prepared:
    matrix, rhs = inputs
    return Prepared(linalg.lu_solve, [*linalg.lu_factor(matrix), rhs])


OPERATIONS: dict[str, Call] = {
    **namesakes(linalg, "det eig eigh eigvals eigvalsh inv lu qr slogdet svdvals"),
    "cholesky": lambda _: Prepared(linalg.cholesky_ex, collect=itemgetter(0)),
    "lstsq": lambda _: lambda tall, rhs: linalg.lstsq(tall, rhs, driver="gels").solution.clone(),
    "lu_factor": lu_factor,
    "lu_solve": lu_solve,
    "norm": norm,
    "pinv": pinv,
    "solve": lambda _: Prepared(linalg.solve_ex, collect=itemgetter(0)),
    "solve_triangular": lambda _: partial(linalg.solve_triangular, upper=False),
    "svd": lambda _: partial(linalg.svd, full_matrices=False),
    "svd_full": lambda _: linalg.svd,
}
