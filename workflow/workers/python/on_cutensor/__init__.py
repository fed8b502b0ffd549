"""cuTENSOR, through CuPy's bare bindings."""

from typing import Any

from cupy_backends.cuda import libs
from with_cupy import awaited, describe, dotted, load, open_device, place, use

__all__ = ["awaited", "cutensor", "describe", "hello", "open_device", "place", "use"]

# CuPy's binding links both, but looks for only the first in NVIDIA's wheel.
load("cutensor")
load("cutensorMg")
cutensor = libs.cutensor


def hello() -> dict[str, Any]:
    return {"library": "cutensor", "version": dotted(cutensor.get_version(), 10_000, 100)}
