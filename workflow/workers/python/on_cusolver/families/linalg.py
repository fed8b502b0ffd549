"""Every matrix here is column-major and compact, so its leading dimension is its row count."""

from collections.abc import Sequence
from functools import cache, partial

import cupy
import numpy as np
from cupy_backends.cuda.libs import cublas, cusolver
from prepared import Prepared, Unsupported
from with_cupy import Array, Call, data_type

_THIN = 1

_handle = cache(cusolver.create)


class _Routine:
    """One of cusolverDn's, in the operands' precision. Its argument `info` is kept here."""

    def __init__(self, name: str, *operands: Array) -> None:
        data_type(*operands)
        if any(operand.ndim > 2 for operand in operands):
            raise Unsupported(f"cuSOLVER's {name} takes one matrix, not a batch")
        self._dtype = operands[0].dtype
        self._name = ("s" if self._dtype == np.float32 else "d") + name
        self._call = partial(getattr(cusolver, self._name), _handle())
        self._info = cupy.zeros(1, np.int32)

    def workspace(self, *arguments: int) -> Array:
        size = getattr(cusolver, f"{self._name}_bufferSize")(_handle(), *arguments)
        return cupy.empty(size, self._dtype)

    def __call__(self, *arguments: int, last: Sequence[int] = ()) -> None:
        self._call(*arguments, self._info.data.ptr, *last)

    def check(self) -> None:
        if info := int(self._info.get()[0]):
            raise RuntimeError(f"cuSOLVER's {self._name} ended with info {info}")


def _checked(call: Call, *routines: _Routine, arguments: list[Array] | None = None) -> Prepared:
    """Reading `info` is a download, and so comes after the clock."""

    def collect(result: Array) -> Array:
        for routine in routines:
            routine.check()
        return result

    return Prepared(call, arguments, collect=collect)


def qr(inputs: list[Array]) -> Prepared:
    (matrix,) = inputs
    geqrf, orgqr = _Routine("geqrf", matrix), _Routine("orgqr", matrix)
    (m, n), k = matrix.shape, min(matrix.shape)
    tau = cupy.empty(k, matrix.dtype)
    work = max(
        geqrf.workspace(m, n, matrix.data.ptr, m),
        orgqr.workspace(m, k, k, matrix.data.ptr, m, tau.data.ptr),
        key=len,
    )

    def call(matrix: Array) -> tuple[Array, Array]:
        packed = matrix.copy("F")
        geqrf(m, n, packed.data.ptr, m, tau.data.ptr, work.data.ptr, work.size)
        r = cupy.triu(packed[:k])  # cuSOLVER has no routine for this, and orgqr overwrites it.
        orgqr(m, k, k, packed.data.ptr, m, tau.data.ptr, work.data.ptr, work.size)
        return packed[:, :k], r

    return _checked(call, geqrf, orgqr)


def solve(inputs: list[Array]) -> Prepared:
    matrix, rhs = inputs
    getrf, getrs = _Routine("getrf", matrix), _Routine("getrs", matrix, rhs)
    n, width = len(rhs), rhs.size // len(rhs)
    work, pivots = getrf.workspace(n, n, matrix.data.ptr, n), cupy.empty(n, np.int32)

    def call(matrix: Array, rhs: Array) -> Array:
        lu, solution = matrix.copy("F"), rhs.copy("F")
        getrf(n, n, lu.data.ptr, n, work.data.ptr, pivots.data.ptr)
        getrs(cublas.CUBLAS_OP_N, n, width, lu.data.ptr, n, pivots.data.ptr, solution.data.ptr, n)
        return solution

    return _checked(call, getrf, getrs)


def svd(inputs: list[Array]) -> Prepared:
    """By Jacobi's method, which tenferro, PyTorch and JAX all choose at the suite's size."""
    (matrix,) = inputs
    gesvdj, (m, n), k = _Routine("gesvdj", matrix), matrix.shape, min(matrix.shape)
    job, settings = (cusolver.CUSOLVER_EIG_MODE_VECTOR, _THIN, m, n), cusolver.createGesvdjInfo()

    def factors() -> list[Array]:
        return [cupy.empty(shape, matrix.dtype, "F") for shape in ((m, k), k, (n, k))]

    def operands(matrix: Array, u: Array, s: Array, v: Array) -> tuple[int, ...]:
        return *job, matrix.data.ptr, m, s.data.ptr, u.data.ptr, m, v.data.ptr, n

    work = gesvdj.workspace(*operands(matrix, *factors()), settings)

    def call(matrix: Array) -> tuple[Array, Array, Array]:
        spent, (u, s, v) = matrix.copy("F"), factors()
        gesvdj(*operands(spent, u, s, v), work.data.ptr, work.size, last=[settings])
        return u, s, v.T

    return _checked(call, gesvdj)


def eigh(inputs: list[Array]) -> Prepared:
    (matrix,) = inputs
    syevd, n, dtype = _Routine("syevd", matrix), len(matrix), matrix.dtype
    job = cusolver.CUSOLVER_EIG_MODE_VECTOR, cublas.CUBLAS_FILL_MODE_LOWER
    example = cupy.empty(n, dtype)
    work = syevd.workspace(*job, n, matrix.data.ptr, n, example.data.ptr)

    def call(matrix: Array) -> tuple[Array, Array]:
        values, vectors = cupy.empty(n, dtype), matrix.copy("F")
        syevd(*job, n, vectors.data.ptr, n, values.data.ptr, work.data.ptr, work.size)
        return values, vectors

    return _checked(call, syevd)


OPERATIONS = {"eigh": eigh, "qr": qr, "solve": solve, "svd": svd}
