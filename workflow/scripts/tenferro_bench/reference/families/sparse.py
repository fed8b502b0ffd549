"""A square matrix is given as rows, columns and values. Values at one position are summed.

It is put into CSR form, with 32-bit indices, before the clock.
"""

from ...model.task import Input
from . import Array, Cost

ANY_AXIS_ORDER = True

_INDEX_BYTES = 4


def spmm(rows: Array, columns: Array, values: Array, dense: Array) -> list[Array]:
    import scipy.sparse  # Slow to import, and no other reference needs it.

    return [scipy.sparse.coo_array((values, (rows, columns)), [len(dense)] * 2) @ dense]


def spmv(rows: Array, columns: Array, values: Array, vector: Array) -> list[Array]:
    return spmm(rows, columns, values, vector)


def _cost(_rows: Input, _columns: Input, values: Input, dense: Input) -> Cost:
    """The few entries that share a position are counted apart."""
    (entries,), (order, *width) = values.shape, dense.shape
    moved = values.bytes + _INDEX_BYTES * (entries + order) + 2 * dense.bytes
    flops = 2 * entries * width[0] if width else None
    return Cost(flops=flops, traffic_bytes=moved, working_bytes=dense.bytes)


COSTS = {"spmm": _cost, "spmv": _cost}
