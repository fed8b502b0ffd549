"""cuSPARSE's generic routines, through CuPy's bare bindings."""

from functools import cache
from typing import Any

from cupy_backends.cuda.libs import cusparse
from with_cupy import awaited, describe, dotted, open_device, place, use

__all__ = ["awaited", "describe", "handle", "hello", "open_device", "place", "use"]


@cache
def handle() -> int:
    open_device("cuda")  # Even the version is asked of a handle, which needs a card.
    return int(cusparse.create())


def hello() -> dict[str, Any]:
    return {"library": "cusparse", "version": dotted(cusparse.getVersion(handle()), 1000, 100)}
