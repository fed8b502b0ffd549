"""NVIDIA's routines as their documentation defines them, on the addresses of card.py.

The names, the order of the arguments and the constants are those of the real bindings, as
real_bindings.py checks. A handle or a descriptor is a number.
"""

import ctypes
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import partial
from types import SimpleNamespace

import numpy as np
import scipy.linalg
import scipy.sparse
from card import DTYPES, at, fault, launch, on_host

_objects = {}


def _new(**fields):
    _objects[number := len(_objects) + 1] = SimpleNamespace(**fields)
    return number


def _update(target, alpha, product, beta, addend):
    """With a beta of zero, the addend is not read."""
    launch()
    (alpha,), (beta,) = on_host(alpha, target.dtype), on_host(beta, target.dtype)
    target[...] = alpha * product + (beta * addend if beta else 0)


class Cublas:
    CUBLAS_OP_N = 0
    CUBLAS_FILL_MODE_LOWER = 0


def _matrix(address, dtype, rows, columns, leading):
    assert leading >= rows
    return at(address, dtype, (rows, columns), (1, leading))


def _lapack(name, dtype):
    return scipy.linalg.get_lapack_funcs(name, dtype=dtype)


class _Solvers:
    """Each takes its precision first. A workspace must be as large as its query said."""

    def geqrf_bufferSize(dtype, handle, m, n, A, lda):
        return m * n + 1

    def geqrf(dtype, handle, m, n, A, lda, tau, work, lwork, devInfo):
        a = _matrix(A, dtype, m, n, lda)
        a[:], at(tau, dtype, min(m, n))[:], _, info = _lapack("geqrf", dtype)(a)
        _finish(devInfo, info, at(work, dtype, lwork)[: m * n + 1], m * n + 1)

    def orgqr_bufferSize(dtype, handle, m, n, k, A, lda, tau):
        return 2 * m * k

    def orgqr(dtype, handle, m, n, k, A, lda, tau, work, lwork, devInfo):
        assert m >= n >= k
        a = _matrix(A, dtype, m, n, lda)
        a[:], _, info = _lapack("orgqr", dtype)(a, at(tau, dtype, k))
        _finish(devInfo, info, at(work, dtype, lwork), 2 * m * k)

    def getrf_bufferSize(dtype, handle, m, n, A, lda):
        return m * n

    def getrf(dtype, handle, m, n, A, lda, work, devIpiv, devInfo):
        a = _matrix(A, dtype, m, n, lda)
        a[:], pivots, info = _lapack("getrf", dtype)(a)
        at(devIpiv, "i4", min(m, n))[:] = pivots + 1
        _finish(devInfo, info, at(work, dtype, m * n), m * n)

    def getrs(dtype, handle, trans, n, nrhs, A, lda, devIpiv, B, ldb, devInfo):
        a, b = _matrix(A, dtype, n, n, lda), _matrix(B, dtype, n, nrhs, ldb)
        b[:], info = _lapack("getrs", dtype)(a, at(devIpiv, "i4", n) - 1, b, trans)
        _finish(devInfo, info, (), 0)

    def gesvdj_bufferSize(dtype, handle, jobz, econ, m, n, A, lda, S, U, ldu, V, ldv, params):
        return 3 * m + n

    def gesvdj(
        dtype, handle, jobz, econ, m, n, A, lda, S, U, ldu, V, ldv, work, lwork, info, params
    ):
        assert jobz == econ == 1 and _objects[params].jacobi
        a, k = _matrix(A, dtype, m, n, lda), min(m, n)
        u, v = _matrix(U, dtype, m, k, ldu), _matrix(V, dtype, n, k, ldv)
        u[:], at(S, dtype, k)[:], v.T[:], status = _lapack("gesvd", dtype)(a, full_matrices=False)
        a.fill(np.nan)
        _finish(info, status, at(work, dtype, lwork), 3 * m + n)

    def syevd_bufferSize(dtype, handle, jobz, uplo, n, A, lda, W):
        return 5 * n

    def syevd(dtype, handle, jobz, uplo, n, A, lda, W, work, lwork, info):
        a = _matrix(A, dtype, n, n, lda)
        at(W, dtype, n)[:], a[:], status = _lapack("syevd", dtype)(a, jobz, lower=uplo == 0)
        _finish(info, status, at(work, dtype, lwork), 5 * n)


def _finish(address, info, workspace, needed):
    assert len(workspace) >= needed
    launch()
    at(address, "i4", 1)[:] = info


class Cusolver:
    CUSOLVER_EIG_MODE_VECTOR = 1

    def create():
        return _new()

    def createGesvdjInfo():
        return _new(jacobi=True)

    def getProperty(type):
        return (11, 7, 5)[type]


for _name in (name for name in vars(_Solvers) if not name.startswith("_")):
    setattr(Cusolver, f"s{_name}", partial(getattr(_Solvers, _name), np.float32))
    setattr(Cusolver, f"d{_name}", partial(getattr(_Solvers, _name), np.float64))


class Cusparse:
    CUSPARSE_INDEX_32I = 2
    CUSPARSE_INDEX_BASE_ZERO = 0
    CUSPARSE_MV_ALG_DEFAULT = 0
    CUSPARSE_OPERATION_NON_TRANSPOSE = 0
    CUSPARSE_ORDER_ROW = 2

    def create():
        return _new()

    def getVersion(handle):
        return 12510

    def createCsr(
        rows,
        cols,
        nnz,
        csrRowOffsets,
        csrColind,
        csrValues,
        csrRowOffsetsType,
        csrColIndType,
        idxBase,
        valueType,
    ):
        integers = {2: "i4", 3: "i8"}

        def read():
            offsets = at(csrRowOffsets, integers[csrRowOffsetsType], rows + 1) - idxBase
            columns = at(csrColind, integers[csrColIndType], nnz) - idxBase
            values = at(csrValues, DTYPES[valueType], nnz)
            assert offsets[-1] == nnz
            return scipy.sparse.csr_array((values, columns, offsets), (rows, cols))

        return _new(read=read)

    def createDnVec(size, values, valueType):
        return _new(address=values, layout=(DTYPES[valueType], size))

    def createDnMat(rows, cols, ld, values, valueType, order):
        strides = (ld, 1) if order == Cusparse.CUSPARSE_ORDER_ROW else (1, ld)
        return _new(address=values, layout=(DTYPES[valueType], (rows, cols), strides))

    def dnVecSetValues(desc, values):
        _objects[desc].address = values

    dnMatSetValues = dnVecSetValues

    def spMV_bufferSize(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg):
        return 100

    def spMV(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg, externalBuffer):
        Cusparse.spMM(handle, opA, 0, alpha, matA, vecX, beta, vecY, computeType, 0, externalBuffer)

    def spMM_bufferSize(handle, opA, opB, alpha, matA, matB, beta, matC, computeType, alg):
        return 100

    def spMM(handle, opA, opB, alpha, matA, matB, beta, matC, computeType, alg, externalBuffer):
        at(externalBuffer, "u1", 100)
        a = _objects[matA].read()
        b, c = (at(_objects[each].address, *_objects[each].layout) for each in (matB, matC))
        assert DTYPES[computeType] == c.dtype
        _update(c, alpha, (a.T if opA else a) @ (b.T if opB else b), beta, c)


class Cutensor:
    ALGO_DEFAULT = -1
    COMPUTE_32F, COMPUTE_64F = 4, 16
    JIT_MODE_NONE = 0
    OP_IDENTITY = 1

    def create():
        return _new()

    def get_version():
        return 20600

    def createTensorDescriptor(handle, numModes, extent, stride, dataType, alignmentRequirement):
        shape, strides = on_host(extent, "i8", numModes), on_host(stride, "i8", numModes)
        return _new(rank=numModes, layout=(DTYPES[dataType], shape, strides))

    def createPermutation(handle, descA, modeA, opA, descB, modeB, descCompute):
        a, b = _objects[descA], _objects[descB]
        assert opA == Cutensor.OP_IDENTITY
        assert (
            descCompute == {4: Cutensor.COMPUTE_32F, 8: Cutensor.COMPUTE_64F}[b.layout[0].itemsize]
        )
        return _new(a=a, b=b, modes=(on_host(modeA, "i4", a.rank), on_host(modeB, "i4", b.rank)))

    def createPlanPreference(handle, algo, jitMode):
        return _new()

    def createPlan(handle, desc, pref, workspaceSizeLimit):
        return _new(operation=_objects[desc])

    def permute(handle, plan, alpha, A, B):
        launch()
        operation = _objects[plan].operation
        a, b = at(A, *operation.a.layout), at(B, *operation.b.layout)
        permuted = np.einsum(a, *operation.modes)
        assert permuted.shape == b.shape
        b[...] = on_host(alpha, b.dtype)[0] * permuted


def _exported(*arguments, returns=c_int):
    """Makes a C function of it, so that its caller's arguments cross as they really would."""

    def export(function):
        def guarded(*given):
            # An exception cannot cross back, and would be taken for success.
            try:
                return function(*given) or 0
            except Exception as error:
                print(f"{function.__name__}: {error!r}")
                return 7

        exported = ctypes.CFUNCTYPE(returns, *arguments)(guarded)
        exported.__name__ = function.__name__
        return exported

    return export


def _store(address, **fields):
    c_void_p.from_address(address).value = _new(**fields)


def _operand(address, layout):
    it = _objects[layout]
    assert it.ld >= it.rows
    return at(address, it.dtype, (it.count, it.rows, it.cols), (it.offset, 1, it.ld))


_INVALID_VALUE = ctypes.create_string_buffer(b"CUBLAS_STATUS_INVALID_VALUE")
_ALGORITHM, _WORKSPACE_BYTES = 12345, 4096


class CublasLt:
    @_exported(c_int, returns=c_char_p)
    def cublasLtGetStatusName(status):
        return ctypes.addressof(_INVALID_VALUE)

    @_exported(returns=c_size_t)
    def cublasLtGetVersion():
        return 120902

    @_exported(c_void_p)
    def cublasLtCreate(lightHandle):
        _store(lightHandle)

    @_exported(c_void_p, c_int, c_int)
    def cublasLtMatmulDescCreate(matmulDesc, computeType, scaleType):
        assert {68: "f4", 70: "f8", 77: "f4"}[computeType] == DTYPES[scaleType]
        _store(matmulDesc, tf32=computeType == 77)

    @_exported(c_void_p, c_int, c_uint64, c_uint64, c_int64)
    def cublasLtMatrixLayoutCreate(matLayout, type, rows, cols, ld):
        _store(matLayout, dtype=DTYPES[type], rows=rows, cols=cols, ld=ld, count=1, offset=0)

    @_exported(c_void_p, c_int, c_void_p, c_size_t)
    def cublasLtMatrixLayoutSetAttribute(matLayout, attr, buf, sizeInBytes):
        name, size = {5: ("count", 4), 6: ("offset", 8)}[attr]
        assert sizeInBytes == size
        setattr(_objects[matLayout], name, *on_host(buf, f"i{size}"))

    @_exported(c_void_p)
    def cublasLtMatmulPreferenceCreate(pref):
        _store(pref, workspace=0)

    @_exported(c_void_p, c_int, c_void_p, c_size_t)
    def cublasLtMatmulPreferenceSetAttribute(pref, attr, buf, sizeInBytes):
        assert (attr, sizeInBytes) == (1, 8)
        (_objects[pref].workspace,) = on_host(buf, "u8")

    @_exported(*[c_void_p] * 7, c_int, c_void_p, c_void_p)
    def cublasLtMatmulAlgoGetHeuristic(
        lightHandle,
        operationDesc,
        Adesc,
        Bdesc,
        Cdesc,
        Ddesc,
        preference,
        requestedAlgoCount,
        heuristicResultsArray,
        returnAlgoCount,
    ):
        a, b, d = _objects[Adesc], _objects[Bdesc], _objects[Ddesc]
        assert (a.rows, a.cols, b.cols) == (d.rows, b.rows, d.cols) and not fault("refusal")
        assert requestedAlgoCount == 1 and _objects[preference].workspace >= _WORKSPACE_BYTES
        c_uint64.from_address(heuristicResultsArray).value = _ALGORITHM
        c_int.from_address(returnAlgoCount).value = 1

    @_exported(*[c_void_p] * 14, c_size_t, c_void_p)
    def cublasLtMatmul(
        lightHandle,
        computeDesc,
        alpha,
        A,
        Adesc,
        B,
        Bdesc,
        beta,
        C,
        Cdesc,
        D,
        Ddesc,
        algo,
        workspace,
        workspaceSizeInBytes,
        stream,
    ):
        assert on_host(algo, "u8") == [_ALGORITHM] and stream is None
        assert len(at(workspace, "u1", workspaceSizeInBytes)) >= _WORKSPACE_BYTES
        a, b = _operand(A, Adesc), _operand(B, Bdesc)
        if _objects[computeDesc].tf32:  # It keeps 10 bits of a significand, as f16 does.
            a, b = (each.astype("f2").astype("f4") for each in (a, b))
        _update(_operand(D, Ddesc), alpha, a @ b, beta, _operand(C, Cdesc))


class Pathfinder:
    class DynamicLibNotFoundError(RuntimeError):
        pass

    def load_nvidia_dynamic_lib(libname):
        if fault("no library"):
            raise Pathfinder.DynamicLibNotFoundError(f"Failure finding {libname} in /opt/cuda/lib")
        return SimpleNamespace(abs_path=libname)
