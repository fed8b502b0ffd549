"""What may be said of backends that were measured at different times."""

import statistics
from collections.abc import Mapping, Sequence

from .statistics import Summary

Probes = Mapping[str, Sequence[int]]


def drift(runs: Sequence[Probes]) -> float | None:
    """The most that any probe's median differs between runs, as a ratio. None if unknown."""
    shared = set(runs[0]).intersection(*runs)
    medians = [[statistics.median(run[name]) for run in runs] for name in shared]
    return max((max(times) / min(times) for times in medians), default=None)


def clearly_faster(one: Summary, other: Summary, drift: float | None) -> bool:
    """Whether their intervals stay apart even if all the drift was in `one`'s favour."""
    if drift is None or one.interval_ns is None or other.interval_ns is None:
        return False
    return one.interval_ns[1] * drift < other.interval_ns[0]
