"""Counts what each row's calls allocate, in processes that time nothing."""

from collections.abc import Iterable, Sequence
from functools import partial

from ...analysis.statistics import summarise_row
from ...model.comparison import Memory, Span
from ..monitor import Monitor
from ..process import WorkerProcess
from .row import PendingPairedRow

_LEAST_CALLS, _MOST_CALLS = 2, 32
_ROW_NS = 20_000_000
"""A row's calls are counted one by one for this long, within those bounds."""
_MOST_AT_ONCE = 256
"""Its mean is over up to so many, since only some calls may allocate."""


def count_memory(rows: Sequence[PendingPairedRow]) -> None:
    """The rows come in their workers' own order, which a bench needs."""
    calls = {id(row): _calls_of(row) for row in rows if row.open and not any(row.memory)}
    for side in dict.fromkeys(side for row in rows for side in row.sides if side.is_built):
        for row in (row for row in rows if side in row.sides and id(row) in calls):
            index = row.sides.index(side)
            side.worker.turn(row.members()[index].row, partial(_count, row, index, calls[id(row)]))
        side.worker.stop()


def _calls_of(row: PendingPairedRow) -> int:
    """The same for both sides, since a call's allocations may depend on the calls before it."""
    summaries = filter(None, (summarise_row(side.result()) for side in row.by_side))
    calls = int(_ROW_NS / max(each.median_ns for each in summaries))
    return min(max(calls, _LEAST_CALLS), _MOST_AT_ONCE)


def _count(
    row: PendingPairedRow, index: int, calls: int, process: WorkerProcess, _: Monitor
) -> None:
    row.by_side[index].load(process)
    singly = min(calls, _MOST_CALLS)
    process.time(singly // 2, 1)  # The first calls also fill caches and pools.
    if first := process.count_allocations():
        counts = [first, *filter(None, (process.count_allocations() for _ in range(singly - 1)))]
        count = _span(each.count for each in counts)
        runs = (process.count_allocations(calls) for _ in range(2))
        means = sorted(each.count / calls for each in runs if each)
        row.memory[index] = Memory(
            calls=len(counts),
            count=count,
            bytes=_span(each.bytes for each in counts),
            peak_bytes=_span(each.peak_bytes for each in counts),
            mean_count=(means[0], means[-1]),
        )


def _span(values: Iterable[int]) -> Span:
    ordered = sorted(values)
    return ordered[0], ordered[-1]
