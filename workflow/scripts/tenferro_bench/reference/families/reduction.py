"""Over one axis or, with none, over every axis."""

from ...model.task import Input
from . import Array, Cost, moving


def sum(values: Array, *, axis: int | None = None) -> list[Array]:
    return [values.sum(axis)]


def prod(values: Array, *, axis: int | None = None) -> list[Array]:
    return [values.prod(axis)]


def max(values: Array, *, axis: int | None = None) -> list[Array]:
    return [values.max(axis)]


def min(values: Array, *, axis: int | None = None) -> list[Array]:
    return [values.min(axis)]


def _cost(values: Input, axis: int | None = None) -> Cost:
    return moving(values.bytes, 0 if axis is None else values.bytes // values.shape[axis])


COSTS = dict.fromkeys(["sum", "prod", "max", "min"], _cost)
