"""Run in the cuda-vendors environment: holds the stand-ins and the workers to the real thing.

The workers pass on the stand-ins, and so use nothing that those lack. This prints each way in which
a stand-in differs from CuPy's binding, or a worker's own declaration from NVIDIA's header.
"""

import ctypes
import importlib
import inspect
import re
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

# Only the stand-ins' bodies need SciPy, which this environment has not got.
import cupy
import cupyx.scipy.sparse  # noqa: F401

for name in ("scipy", "scipy.linalg", "scipy.sparse"):
    sys.modules.setdefault(name, ModuleType(name))

import card  # noqa: E402
import libraries  # noqa: E402
import on_standin  # noqa: E402

sys.path.insert(0, str(on_standin.WORKERS))
importlib.import_module("on_cutensor")  # It loads what CuPy's binding needs.
api = importlib.import_module("on_cublaslt.api")
sparse = importlib.import_module("on_cusparse.families.sparse")

C_TYPES = {"size_t": ctypes.c_size_t, "int64_t": ctypes.c_int64, "uint64_t": ctypes.c_uint64}
POINTERS = re.compile(r"[*\[]|(Handle|Desc|Layout|Preference|Stream)_t ")


def header(*paths):
    wheels = Path(sysconfig.get_path("purelib"), "nvidia")
    text = "".join((wheels / path).read_text() for path in paths)
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)


def public(owner):
    return {name: getattr(owner, name) for name in vars(owner) if not name.startswith("_")}


def parameters(function):
    """Cython gives a signature as the first line of a docstring."""
    if declared := re.match(r"[\w.]+\((.*?)\)( ->.*)?$", (function.__doc__ or "").split("\n")[0]):
        each = (part.split("=")[0].split(":")[0].split() for part in declared[1].split(","))
        return [words[-1] for words in each if words and words[-1] != "self"]
    return [name for name in inspect.signature(function).parameters if name != "self"]


def bindings():
    for name, standin in {**on_standin.MODULES, "": card.Array}.items():
        package, _, own = name.rpartition(".")
        if package:
            real = getattr(importlib.import_module(package), own, None)
            real = real or importlib.import_module(name)
        else:
            real = cupy if name else cupy.ndarray
        for attribute, ours in public(standin).items():
            where, theirs = f"{name or 'ndarray'}.{attribute}", getattr(real, attribute, None)
            if isinstance(ours, int):
                yield where, ours, theirs
            elif theirs is None or inspect.isclass(theirs) or not callable(ours):
                yield where, True, theirs is not None
            else:
                mine = [name for name in inspect.signature(ours).parameters if name != "self"]
                # CuPy's own functions go on with optional parameters, and a library's have none.
                bare = "libs" in name or name.endswith("runtime")
                yield where, mine, parameters(theirs)[: None if bare else len(mine)]


def declarations():
    text = header("cublas/include/cublasLt.h", "cublas/include/cublas_api.h")
    for name, value in public(api).items():
        if isinstance(value, int):
            yield name, value, int(re.search(rf"\bCUBLAS(?:LT)?_{name} = (\d+)", text)[1])
    bound = {f.__name__: f for f in vars(api).values() if isinstance(f, api._library._FuncPtr)}
    yield "cuBLASLt's functions", sorted(bound), sorted(public(libraries.CublasLt))
    for name, function in bound.items():
        declared = re.search(rf"\b{name}\((.*?)\);", text, re.S)[1]
        parts = [part.strip() for part in declared.split(",") if part != "void"]
        types = [
            ctypes.c_void_p if POINTERS.search(part) else C_TYPES.get(part.split()[0], ctypes.c_int)
            for part in parts
        ]
        yield name, list(function.argtypes), types
        yield f"the stand-in {name}", list(getattr(libraries.CublasLt, name).argtypes), types
    fields = re.search(r"\{([^{]*)\} cublasLtMatmulHeuristicResult_t", text)[1]
    names = [name for name, _ in api.HeuristicResult._fields_]
    yield "HeuristicResult", names, re.findall(r"(\w+)(?:\[\d+\])?;", fields)
    algorithm = re.search(r"CUSPARSE_SPMM_CSR_ALG2 += (\d+)", header("cusparse/include/cusparse.h"))
    yield "SPMM_CSR_ALG2", sparse.SPMM_CSR_ALG2, int(algorithm[1])


compared = [*bindings(), *declarations()]
for what, ours, theirs in compared:
    if ours != theirs:
        print(f"{what}: ours is {ours}, the real one {theirs}")
print(f"{len(compared)} compared")
