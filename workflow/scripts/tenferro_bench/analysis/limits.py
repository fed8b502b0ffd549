"""A row beside what its host allows."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..model.run import Peaks, Round, Row
from .quiet import counted_rounds

MARGIN = 2
"""Our own kernels may fall short of the true peak, and a count of flops is only nominal."""

IMPOSSIBLE = 10
"""Calls that beat the peak by this factor must be skipping their work."""

_LEAST_COPY_BYTES = 1 << 21
"""A single smaller copy is too quick for our clock."""


def memcpy_share(row: Row) -> float | None:
    """Its speed over that of a plain copy, which was timed beside each of its rounds."""
    shares = [
        each.memcpy_ns * row.calls / statistics.median(each.batch_ns)
        for each in counted_rounds(row)
        if each.memcpy_ns
    ]
    return statistics.median(shares) if shares and row.least_bytes >= _LEAST_COPY_BYTES else None


def beyond_peak(row: Row, median_ns: float, peaks: Peaks | None, margin: float = MARGIN) -> str:
    """Which limit the row breaks, or nothing."""
    if peaks is None or row.task.workload.tf32:
        return ""
    threads, whose = _threads(row), "card" if _is_on_a_card(row) else "host"
    # Each thread has caches of its own, for its share of the data.
    fitting = [size for size in peaks.bytes_per_ns if size <= row.least_bytes / threads]
    working_set = max(fitting, default=min(peaks.bytes_per_ns))
    limits = (
        ("arithmetic peak", row.least_flops, peaks.flops_per_ns * _width(row), "GFLOP/s"),
        ("bandwidth", row.least_bytes, peaks.bytes_per_ns[working_set], "GB/s"),
    )
    for name, work, per_thread, unit in limits:
        if work / median_ns > margin * threads * per_thread:
            rates = f"{work / median_ns:,.0f} {unit}, against {threads * per_thread:,.0f}"
            return f"beyond this {whose}'s {name}: {rates}"
    return ""


def _is_on_a_card(row: Row) -> bool:
    return any(each.card for each in row.rounds)


def _threads(row: Row) -> int:
    return 1 if _is_on_a_card(row) else row.key.threads


def _width(row: Row) -> int:
    """How many of its numbers fit in the place of one of double precision."""
    return 2 if any(recipe.dtype in ("f32", "c32") for recipe in row.task.workload.inputs) else 1


def faults_per_call(row: Row) -> float | None:
    """The median over its rounds."""
    found = [
        each.page_faults / (each.calls_made or _calls_in(each, row.calls))
        for each in row.rounds
        if each.batch_ns and each.page_faults is not None
    ]
    return statistics.median(found) if found and not _is_on_a_card(row) else None


def _calls_in(old: Round, calls: int) -> int:
    """For a round that does not say. Each batch followed 0.25 ms of warming calls."""
    call_ns = statistics.median(old.batch_ns) / calls
    warm = 0 if call_ns > 5e6 else math.ceil(min(250e3 / call_ns, calls / 2))
    batches = [calls] * len(old.batch_ns) + [each.calls for each in old.long_batches]
    return sum(batches) + warm * len(batches)


def _is_counted(row: Row) -> bool:
    return bool(row.flops or row.traffic_bytes) and not (row.task.workload.tf32 or row.task.setup)


def _per_thread(flops: int, row: Row) -> float:
    """As if they were in double precision."""
    return flops / _threads(row) / _width(row)


def _bytes_per_thread(row: Row) -> float:
    return (row.traffic_bytes or row.least_bytes) / _threads(row)


class PeakShare(NamedTuple):
    share: float
    of: str
    """`arithmetic` or `bandwidth`."""


@dataclass(frozen=True)
class Limits:
    """The best that one CPU of a host is known to do, over all the rows of a report."""

    flops_per_ns: float
    bytes_per_ns: dict[int, float]
    copied: list[tuple[float, float]]
    """The bytes and the rate, per thread, of each row that beat the harness's own kernels."""
    fault_ns: float | None

    @classmethod
    def of(cls, peaks: Iterable[Peaks], timed: Iterable[tuple[Row, float]]) -> Self:
        """A checked row that beats the harness's kernels shows that the host can do more."""
        found = list(peaks)
        sizes = sorted({size for each in found for size in each.bytes_per_ns})
        rates = {size: max(each.bytes_per_ns.get(size, 0) for each in found) for size in sizes}
        costs = [each.fault_ns for each in found if each.fault_ns]
        own = cls(max(each.flops_per_ns for each in found), rates, [], None)
        flops, copied = [own.flops_per_ns], []
        for row, median_ns in timed:
            if not _is_counted(row):
                continue
            # A customary count, such as an FFT's, may be more than a library really does.
            flops.append(_per_thread(row.least_flops, row) / median_ns)
            size = _bytes_per_thread(row)
            if size and size / median_ns > own.bandwidth(size):
                copied.append((size, size / median_ns))
        return cls(max(flops), rates, copied, statistics.median(costs) if costs else None)

    def bandwidth(self, size: float) -> float:
        """What was done on more data can be done on less."""
        # A card's rating for its cache is stored under the size 0.
        sizes, rates = np.log([(max(1, at), rate) for at, rate in self.bytes_per_ns.items()]).T
        between = float(np.exp(np.interp(math.log(size), sizes, rates)))
        return max([between, *(rate for its_size, rate in self.copied if its_size >= size)])

    def peak_share(self, row: Row, median_ns: float) -> PeakShare | None:
        """Of the limit that it comes nearer to. None unless its flops or bytes are counted."""
        if not _is_counted(row):
            return None
        shares = [
            PeakShare(
                _per_thread(row.flops or 0, row) / median_ns / self.flops_per_ns, "arithmetic"
            )
        ]
        if size := _bytes_per_thread(row):
            shares.append(PeakShare(size / median_ns / self.bandwidth(size), "bandwidth"))
        return max(shares)

    def fault_share(self, row: Row, median_ns: float) -> float | None:
        """Threads take their faults side by side."""
        faults = faults_per_call(row)
        if faults is None or not self.fault_ns:
            return 0.0 if faults == 0 else None
        return min(1.0, faults * self.fault_ns / row.key.threads / median_ns)
