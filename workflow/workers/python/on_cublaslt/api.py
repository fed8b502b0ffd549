"""The little of cublasLt.h that a product needs. CuPy has no binding of it."""

import ctypes
from ctypes import c_char_p, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

from with_cupy import load

COMPUTE_32F = 68
COMPUTE_64F = 70
COMPUTE_32F_FAST_TF32 = 77
MATRIX_LAYOUT_BATCH_COUNT = 5
MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6
MATMUL_PREF_MAX_WORKSPACE_BYTES = 1


class HeuristicResult(ctypes.Structure):
    _fields_ = (
        ("algo", c_uint64 * 8),
        ("workspaceSize", c_size_t),
        ("state", c_int),
        ("wavesCount", c_float),
        ("reserved", c_int * 4),
    )


_library = ctypes.CDLL(load("cublasLt"))


def _check(status: int, function: Any, _arguments: object) -> None:
    if status:
        raise RuntimeError(f"{function.__name__}: {_status_name(status).decode()}")


def _bind(name: str, *arguments: Any, returns: Any = None) -> Any:
    """Unless it returns something else, a function returns a status, which is checked."""
    function: Any = getattr(_library, f"cublasLt{name}")
    function.argtypes, function.restype = arguments, returns or c_int
    if not returns:
        function.errcheck = _check
    return function


_status_name = _bind("GetStatusName", c_int, returns=c_char_p)
version = _bind("GetVersion", returns=c_size_t)
create = _bind("Create", c_void_p)
create_descriptor = _bind("MatmulDescCreate", c_void_p, c_int, c_int)
create_layout = _bind("MatrixLayoutCreate", c_void_p, c_int, c_uint64, c_uint64, c_int64)
set_layout = _bind("MatrixLayoutSetAttribute", c_void_p, c_int, c_void_p, c_size_t)
create_preference = _bind("MatmulPreferenceCreate", c_void_p)
set_preference = _bind("MatmulPreferenceSetAttribute", c_void_p, c_int, c_void_p, c_size_t)
heuristic = _bind("MatmulAlgoGetHeuristic", *[c_void_p] * 7, c_int, c_void_p, c_void_p)
matmul = _bind("Matmul", *[c_void_p] * 14, c_size_t, c_void_p)
