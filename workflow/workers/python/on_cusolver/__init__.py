"""cuSOLVER's dense routines, through CuPy's bare bindings."""

from functools import partial
from typing import Any

import with_cupy
from cupy_backends.cuda.libs import cusolver
from with_cupy import awaited, describe, open_device, use

__all__ = ["awaited", "describe", "hello", "open_device", "place", "use"]

place = partial(with_cupy.place, order="F")


def hello() -> dict[str, Any]:
    major_minor_patch = map(cusolver.getProperty, range(3))
    return {"library": "cusolver", "version": ".".join(map(str, major_minor_patch))}
