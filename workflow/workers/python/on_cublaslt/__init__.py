"""cuBLASLt, called directly."""

from typing import Any

from with_cupy import awaited, describe, dotted, open_device, place

from . import api, product

__all__ = ["awaited", "describe", "hello", "open_device", "place", "use"]


def hello() -> dict[str, Any]:
    return {"library": "cublaslt", "version": dotted(api.version(), 10_000, 100)}


def use(_threads: int, tf32: bool) -> dict[str, Any]:
    """The library has no mode of its own: each product's descriptor names a compute type."""
    product.COMPUTE_TYPES["float32"] = api.COMPUTE_32F_FAST_TF32 if tf32 else api.COMPUTE_32F
    return {"tf32": tf32}
