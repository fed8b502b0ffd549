"""Getting a device's memory, and moving values to and from it."""

import numpy as np

from ...model.task import Input
from . import Array, Cost

EXACT = True
ALL_ZERO = ("zeros",)
ON_HOST = ("download",)


def upload(values: Array) -> list[Array]:
    """From the host's memory."""
    return [values]


def download(values: Array) -> list[Array]:
    return [values]


def zeros(like: Array, *, size: int) -> list[Array]:
    """A vector in the input's dtype."""
    return [np.zeros(size, like.dtype)]


def _crossing(values: Input) -> Cost:
    return Cost(traffic_bytes=values.bytes, working_bytes=values.bytes)


COSTS = {
    "upload": _crossing,
    "download": _crossing,
    "zeros": lambda like, size: Cost(working_bytes=size * like.item_bytes),
}
