"""A row beside what its host allows."""

import statistics

from ..model.run import Peaks, Row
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
    on_card = any(each.card for each in row.rounds)
    threads, whose = (1, "card") if on_card else (row.key.threads, "host")
    single = any(recipe.dtype in ("f32", "c32") for recipe in row.task.workload.inputs)
    # Each thread has caches of its own, for its share of the data.
    fitting = [size for size in peaks.bytes_per_ns if size <= row.least_bytes / threads]
    working_set = max(fitting, default=min(peaks.bytes_per_ns))
    limits = (
        ("arithmetic peak", row.least_flops, peaks.flops_per_ns * (2 if single else 1), "GFLOP/s"),
        ("bandwidth", row.least_bytes, peaks.bytes_per_ns[working_set], "GB/s"),
    )
    for name, work, per_thread, unit in limits:
        if work / median_ns > margin * threads * per_thread:
            rates = f"{work / median_ns:,.0f} {unit}, against {threads * per_thread:,.0f}"
            return f"beyond this {whose}'s {name}: {rates}"
    return ""
