import cupy
import numpy as np
from cupy_backends.cuda.libs import cusparse
from cupyx.scipy.sparse import coo_matrix
from prepared import Prepared
from with_cupy import Array, Call, data_type

from .. import handle

SPMM_CSR_ALG2 = 6
"""NVIDIA's advice for row-major operands. CuPy has no name for it."""

_AS_IS = cusparse.CUSPARSE_OPERATION_NON_TRANSPOSE


class _Matrix:
    """Square, in CSR form with 32-bit indices."""

    def __init__(self, rows: Array, columns: Array, values: Array, order: int) -> None:
        csr = coo_matrix((values, (rows, columns)), (order, order)).tocsr()  # It sums duplicates.
        self._arrays = csr.indptr.astype(np.int32), csr.indices.astype(np.int32), csr.data
        self.descriptor = cusparse.createCsr(
            *(order, order, csr.data.size),
            *(array.data.ptr for array in self._arrays),
            *(cusparse.CUSPARSE_INDEX_32I, cusparse.CUSPARSE_INDEX_32I),
            *(cusparse.CUSPARSE_INDEX_BASE_ZERO, data_type(values)),
        )


def _product(
    inputs: list[Array],
    *,
    describe: Call,
    redirect: Call,
    buffer_size: Call,
    multiply: Call,
    transposes: list[int],
    algorithm: int,
) -> Prepared:
    """Y = 1 A X + 0 Y, whose routines differ little between a vector and a matrix."""
    rows, columns, values, dense = inputs
    element, matrix = data_type(values, dense), _Matrix(rows, columns, values, len(dense))
    one, zero, example = np.ones(1, dense.dtype), np.zeros(1, dense.dtype), cupy.empty_like(dense)
    x, y = describe(dense, element), describe(example, element)
    terms = one.ctypes.data, matrix.descriptor, x, zero.ctypes.data, y
    arguments = handle(), *transposes, *terms, element, algorithm
    workspace = cupy.empty(buffer_size(*arguments), np.uint8)

    def call(dense: Array, *_kept_alive: object) -> Array:
        product = cupy.empty_like(dense)
        redirect(y, product.data.ptr)
        multiply(*arguments, workspace.data.ptr)
        return product

    return Prepared(call, [dense, matrix, one, zero])


def _vector(array: Array, element: int) -> int:
    return int(cusparse.createDnVec(len(array), array.data.ptr, element))


def _row_major(array: Array, element: int) -> int:
    (rows, columns), order = array.shape, cusparse.CUSPARSE_ORDER_ROW
    return int(cusparse.createDnMat(rows, columns, columns, array.data.ptr, element, order))


def spmv(inputs: list[Array]) -> Prepared:
    return _product(
        inputs,
        describe=_vector,
        redirect=cusparse.dnVecSetValues,
        buffer_size=cusparse.spMV_bufferSize,
        multiply=cusparse.spMV,
        transposes=[_AS_IS],
        algorithm=cusparse.CUSPARSE_MV_ALG_DEFAULT,
    )


def spmm(inputs: list[Array]) -> Prepared:
    return _product(
        inputs,
        describe=_row_major,
        redirect=cusparse.dnMatSetValues,
        buffer_size=cusparse.spMM_bufferSize,
        multiply=cusparse.spMM,
        transposes=[_AS_IS, _AS_IS],
        algorithm=SPMM_CSR_ALG2,
    )


OPERATIONS = {"spmm": spmm, "spmv": spmv}
