"""One row's time over another's, with its 95% interval."""

import math
import statistics
from typing import NamedTuple

from ..model.run import Round, Row
from .quiet import is_quiet
from .statistics import Summary, mean_interval

_SLOW_CORE = 2
"""The slowdown assumed for a row with no probes: a shared core runs at about half its speed."""
_PAIRED_LEVEL = 0.975
"""A paired run stops as soon as its intervals are narrow, so this is needed to cover 95%."""


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None
    paired: bool

    def is_within(self, precision: float) -> bool:
        return self.interval is not None and self.interval[1] <= self.value * (1 + precision)


def unpaired_ratio(one: Summary, other: Summary) -> Estimate:
    """Of the medians. Its interval joins theirs, and allows for their cores' speeds."""
    value = one.median_ns / other.median_ns
    if not (one.interval_ns and other.interval_ns):
        return Estimate(value, None, paired=False)
    (one_down, one_up), (other_down, other_up) = (
        [math.log(end / each.median_ns) for end in each.interval_ns or ()] for each in (one, other)
    )
    one_slowed, other_slowed = slowed_by(one, other), slowed_by(other, one)
    low = value / math.exp(math.hypot(one_down, other_up)) / one_slowed
    high = value * math.exp(math.hypot(one_up, other_down)) * other_slowed
    return Estimate(value, (low, high), paired=False)


def slowed_by(one: Summary, other: Summary) -> float:
    """By how much its core may have made `one` look slow beside the other."""
    if not one.core:
        return _SLOW_CORE
    # A slow core slows each library by a factor of its own, so two disturbed rows do not cancel.
    quickest_ns = one.core.best_ns if one.disturbed else one.core.probe_ns
    if other.core:
        quickest_ns = min(quickest_ns, other.core.probe_ns)
    return one.core.probe_ns / quickest_ns


def paired_ratio(one: Row, other: Row) -> Estimate | None:
    """From the batches that they ran in turns. None if they took no turns with each other."""
    if one.paired != other.paired:
        return None
    theirs = {each.pair: each for each in other.rounds if each.pair}
    pairs = [(each, theirs[each.pair]) for each in one.rounds if each.pair in theirs]
    quiet = _log_ratios(pairs, one.best_probe_ns)
    if not (logs := quiet if len(quiet) > 1 else _log_ratios(pairs, None)):
        return None
    scale = other.calls / one.calls
    if len(logs) == 1:
        return Estimate(scale * math.exp(logs[0]), None, paired=True)
    value, low, high = (scale * math.exp(each) for each in mean_interval(logs, _PAIRED_LEVEL))
    return Estimate(value, (low, high), paired=True)


def _log_ratios(pairs: list[tuple[Round, Round]], best_ns: int | None) -> list[float]:
    """One for each pair of processes, from the turns in which both batches were quiet."""
    found = []
    for ours, theirs in pairs:
        turns = zip(ours.batch_ns, theirs.batch_ns, ours.probes_ns, theirs.probes_ns, strict=False)
        quiet = [a / b for a, b, *probes in turns if all(is_quiet(p, best_ns) for p in probes)]
        if quiet:
            found.append(statistics.median(map(math.log, quiet)))
    return found
