"""The CUDA runtime's copy from device to device: the most that a permutation could reach."""

from typing import Any

from cupy.cuda import runtime
from with_cupy import awaited, describe, open_device, place, use

__all__ = ["awaited", "describe", "hello", "open_device", "place", "use"]


def hello() -> dict[str, Any]:
    major, minor = divmod(runtime.runtimeGetVersion() // 10, 100)
    return {"library": "memcpy-d2d", "version": f"{major}.{minor}", "provider": "cudart"}
