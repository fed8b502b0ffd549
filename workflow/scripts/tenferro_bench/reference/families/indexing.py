"""Of vectors, but for `take_along_axis`. Each result is a new array."""

import numpy as np

from . import Array, moving

_INDEX_BYTES = 8


def take(values: Array, indices: Array) -> list[Array]:
    return [values.take(indices)]


def take_along_axis(matrices: Array, rows: Array) -> list[Array]:
    """Picks each matrix's rows. `rows` has one column."""
    return [np.take_along_axis(matrices, rows, axis=-2)]


def scatter_add(
    values: Array, indices: Array, updates: Array, *, spelling: str = ""
) -> list[Array]:
    """An index may occur several times."""
    result = np.array(values)
    np.add.at(result, indices, updates)
    return [result]


def slice(values: Array, *, start: int, stop: int, step: int) -> list[Array]:
    return [values[start:stop:step]]


def dynamic_slice(values: Array, start: Array, *, size: int) -> list[Array]:
    """`start` has one element."""
    return [values[start.item() :][:size]]


def dynamic_update_slice(values: Array, update: Array, start: Array) -> list[Array]:
    result = np.array(values)
    result[start.item() :][: update.size] = update
    return [result]


def pad(values: Array, *, width: int) -> list[Array]:
    """With zeros, on both sides."""
    return [np.pad(values, width)]


def concatenate(first: Array, second: Array) -> list[Array]:
    return [np.concatenate([first, second])]


def flip(values: Array) -> list[Array]:
    return [values[::-1]]


COSTS = {
    "take": lambda x, at: moving(at.bytes, at.bytes // _INDEX_BYTES * x.item_bytes),
    "slice": lambda x, start, stop, step: moving(
        *[len(range(start, stop, step)) * x.item_bytes] * 2
    ),
    "dynamic_slice": lambda x, _, size: moving(*[size * x.item_bytes] * 2),
    "dynamic_update_slice": lambda x, *_: moving(x.bytes, x.bytes),
    "pad": lambda x, width: moving(x.bytes, x.bytes + 2 * width * x.item_bytes),
    "concatenate": lambda x, y: moving(*[x.bytes + y.bytes] * 2),
    "flip": lambda x: moving(x.bytes, x.bytes),
}
