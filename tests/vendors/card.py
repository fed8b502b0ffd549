"""A card made of NumPy: memory that is reached by address, a queue, and CuPy's arrays.

Work is done at once, but its time passes only when the host waits, on a clock of the card's own.
"""

import os
import weakref
from types import SimpleNamespace

import numpy as np
import scipy.sparse
from numpy.lib.array_utils import byte_bounds

ROUTINE_NS, KERNEL_NS, WAIT_NS = 1_000_000, 1_000, 1
"""Of a vendor's routine, of one of CuPy's kernels, and of a wait itself."""

MEMORY_BYTES = 64 << 20
DTYPES = {0: np.dtype("f4"), 1: np.dtype("f8")}

clock = SimpleNamespace(now_ns=0, queued_ns=0)
_allocations = weakref.WeakValueDictionary()


def fault(name):
    return os.environ.get("FAULT") == name


def launch(ns=ROUTINE_NS):
    clock.queued_ns += ns


def at(address, dtype, shape, strides=None):
    """Device memory, by default column-major. It must lie within one live allocation."""
    dtype = np.dtype(dtype)
    steps = strides and [step * dtype.itemsize for step in strides]
    for start, block in _allocations.items():
        if start <= address < start + block.size:
            return np.ndarray(shape, dtype, block, address - start, steps, "F")
    raise ValueError(f"{address} is not the address of live device memory")


def on_host(address, dtype, count=1):
    kind = np.ctypeslib.as_ctypes_type(np.dtype(dtype)) * count
    return list(kind.from_address(address))


class Array:
    def __init__(self, values):
        self._values = values
        self.data = SimpleNamespace(ptr=values.ctypes.data)
        for name in ("dtype", "itemsize", "nbytes", "ndim", "shape", "size", "strides"):
            setattr(self, name, getattr(values, name))

    def __len__(self):
        return len(self._values)

    def __getitem__(self, index):
        return Array(self._values[index])

    @property
    def T(self):
        return Array(self._values.T)

    def astype(self, dtype):
        return _computed(self._values.astype(dtype))

    def copy(self, order="C"):
        if not self._values.flags[order]:  # To change the layout is to do more.
            launch(KERNEL_NS)
        return _computed(self._values, order)

    def fill(self, value):
        launch(KERNEL_NS)
        self._values.fill(value)

    def get(self):
        Runtime.deviceSynchronize()
        return self._values.copy()


def _computed(values, order="C"):
    launch(KERNEL_NS)
    return Cupy.asarray(values, order=order)


class Cupy:
    ndarray = Array
    nan = np.nan

    def empty(shape, dtype=float, order="C"):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size + sum(block.size for block in _allocations.values()) > MEMORY_BYTES:
            raise MemoryError(f"Out of memory allocating {size:,} bytes")
        block = np.full(max(size, 1), 0xFF, np.uint8)  # NaN, where nothing is written.
        _allocations[block.ctypes.data] = block
        return Array(np.ndarray(shape, dtype, block, order=order))

    def empty_like(prototype):
        return Cupy.empty(prototype.shape, prototype.dtype)

    def zeros(shape, dtype=float):
        return _computed(np.zeros(shape, dtype))

    def asarray(a, dtype=None, order=None):
        array = Cupy.empty(a.shape, dtype or a.dtype, order or "C")
        array._values[...] = a
        return array

    def asnumpy(a):
        return a.get()

    def triu(m):
        return _computed(np.triu(m._values))

    def may_share_memory(a, b):
        (a_start, a_end), (b_start, b_end) = byte_bounds(a._values), byte_bounds(b._values)
        return a_start < b_end and b_start < a_end


class Sparse:
    def coo_matrix(arg1, shape=None):
        values, (rows, columns) = arg1
        csr = scipy.sparse.coo_array((values.get(), (rows.get(), columns.get())), shape).tocsr()
        parts = {name: _computed(getattr(csr, name)) for name in ("indptr", "indices", "data")}
        return SimpleNamespace(tocsr=lambda: SimpleNamespace(**parts))


class Runtime:
    CUDA_R_32F, CUDA_R_64F = 0, 1
    memcpyDeviceToDevice = 3

    class CUDARuntimeError(RuntimeError):
        pass

    def runtimeGetVersion():
        return 12090

    def deviceSynchronize():
        if fault("no card"):
            raise Runtime.CUDARuntimeError("cudaErrorNoDevice: no CUDA-capable device is detected")
        clock.now_ns += clock.queued_ns + WAIT_NS
        clock.queued_ns = 0

    def memcpyAsync(dst, src, size, kind, stream):
        assert (kind, stream) == (Runtime.memcpyDeviceToDevice, 0)
        launch()
        at(dst, "u1", size)[:] = at(src, "u1", size)
