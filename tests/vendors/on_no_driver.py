"""`python on_no_driver.py cutlass`: the real CUTLASS and nvcc, for a Hopper card that is not there.

In place of a kernel, a launch does in NumPy the product that its parameters describe.
"""

import struct
import sys
from ctypes import string_at
from types import SimpleNamespace

import card
import numpy as np
import on_standin
from cuda import cuda, cudart

OK = cuda.CUresult.CUDA_SUCCESS
modules = []


def load_module(image):
    assert image.startswith(b"\x7fELF")
    modules.append(image)
    return OK, len(modules) - 1


def get_function(module, name):
    assert name in modules[module]
    return OK, name


def launch(config, f, kernelParams, extra):
    """kernel::GemmUniversal's Params start with m, n and k, and end with ten words."""
    size = len(sys._getframe(2).f_locals["host_workspace"])
    parameters = string_at(kernelParams[0], size)
    m, n, k = struct.unpack_from("3i", parameters)
    a, b, _, d, a_step, b_step, *_ = struct.unpack("10q", parameters[-80:])
    count = config.gridDimZ
    card.launch()
    card.at(d, "f8", (count, m, n), (m * n, n, 1))[:] = card.at(
        a, "f8", (count, m, k), (a_step, k, 1)
    ) @ card.at(b, "f8", (count, k, n), (b_step, n, 1))
    return (OK,)


if __name__ == "__main__":
    cudart.cudaFree = lambda _: (cudart.cudaError_t.cudaSuccess,)
    cudart.cudaGetDeviceProperties = lambda _: (OK, SimpleNamespace(major=9, minor=0))
    cuda.cuDeviceGetCount = lambda: (OK, 1)
    cuda.cuModuleLoadData, cuda.cuModuleGetFunction = load_module, get_function
    cuda.cuFuncSetAttribute = lambda *_, **__: (OK,)
    cuda.cuLaunchKernelEx = launch
    for name in ("float16", "float32", "float64", "int8", "int32"):
        setattr(card.Cupy, name, getattr(np, name))
    card.Array.flags = property(lambda array: array._values.flags)
    on_standin.serve({name: on_standin.MODULES[name] for name in ("cupy", "cupy.cuda.runtime")})
