"""What the workers of NVIDIA's libraries share. CuPy holds their arrays, on the default stream.

A library's descriptors hold bare addresses, so a call keeps alive every array that they point to.
The descriptors themselves are a few bytes of host memory, which last as long as the process.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cupy
from clock import Queue, synchronised
from cuda import pathfinder
from cupy.cuda import runtime
from prepared import Prepared, Unavailable, Unsupported

Array = Any
Call = Callable[..., Any]

_DATA_TYPES = {"float32": runtime.CUDA_R_32F, "float64": runtime.CUDA_R_64F}


def load(library: str) -> str:
    """Loads it from NVIDIA's wheel or the host's toolkit, as CuPy would, and gives its path."""
    try:
        return str(pathfinder.load_nvidia_dynamic_lib(library).abs_path)
    except pathfinder.DynamicLibNotFoundError as error:
        raise Unavailable(f"this Python has no lib{library}, and nor has the host") from error


def dotted(version: int, major: int, minor: int) -> str:
    """NVIDIA packs a version into one number, with weights that differ by library."""
    return f"{version // major}.{version % major // minor}.{version % minor}"


def open_device(device: str) -> None:
    if device != "cuda":
        raise Unavailable("NVIDIA's libraries run on a card only")
    try:
        runtime.deviceSynchronize()
    except runtime.CUDARuntimeError as error:
        raise Unavailable(f"CUDA cannot open the card: {error}") from error


def use(_threads: int, tf32: bool) -> dict[str, Any]:
    if tf32:
        raise Unsupported("these routines have no TF32 mode")
    return {"tf32": False}


def place(values: Any, _device: str, order: str = "C") -> Array:
    return cupy.asarray(values, order=order)


def awaited(call: Call, _inputs: Sequence[Array], _device: str) -> tuple[Call, Queue]:
    return synchronised(call, runtime.deviceSynchronize)


def describe(output: Array, inputs: Sequence[Array]) -> tuple[Any, dict[str, Any]]:
    return cupy.asnumpy(output), {
        "strides": [step // output.itemsize for step in output.strides],
        "aliases_input": any(cupy.may_share_memory(output, given) for given in inputs),
        "device": "cuda" if isinstance(output, cupy.ndarray) else "cpu",
    }


def data_type(*arrays: Array) -> int:
    """The cudaDataType of them all."""
    name, *others = {array.dtype.name for array in arrays}
    if others or name not in _DATA_TYPES:
        raise Unsupported("this worker takes operands that are all f32 or all f64")
    return int(_DATA_TYPES[name])


def into(destination: Array, call: Call) -> Prepared:
    """For a call that writes to `destination`, and returns nothing."""
    return Prepared(call, reset=lambda: destination.fill(cupy.nan), collect=lambda _: destination)
