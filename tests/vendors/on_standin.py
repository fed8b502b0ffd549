"""`python on_standin.py LIBRARY`: the real worker, with stand-ins for CuPy and the libraries."""

import ctypes
import sys
from pathlib import Path
from types import SimpleNamespace

import card
import libraries

WORKERS = Path(__file__).parents[2] / "workflow/workers/python"

MODULES = {
    "cuda.pathfinder": libraries.Pathfinder,
    "cupy": card.Cupy,
    "cupy.cuda.runtime": card.Runtime,
    "cupy_backends.cuda.libs.cublas": libraries.Cublas,
    "cupy_backends.cuda.libs.cusolver": libraries.Cusolver,
    "cupy_backends.cuda.libs.cusparse": libraries.Cusparse,
    "cupy_backends.cuda.libs.cutensor": libraries.Cutensor,
    "cupyx.scipy.sparse": card.Sparse,
}


def install(name, module):
    sys.modules[name] = module
    parent, _, own = name.rpartition(".")
    if parent:
        if parent not in sys.modules:
            install(parent, SimpleNamespace())
        setattr(sys.modules[parent], own, module)


def serve(standins):
    for name, module in standins.items():
        install(name, module)
    sys.path.insert(0, str(WORKERS))
    import clock
    import worker

    clock.perf_counter_ns = lambda: card.clock.now_ns
    worker.main(sys.argv[1])


if __name__ == "__main__":
    ctypes.CDLL = {"cublasLt": libraries.CublasLt}.__getitem__
    serve(MODULES)
