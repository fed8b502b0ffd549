"""The figures of one row. There is one definition of each, and it is here."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scipy.special import stdtrit

from ..model.run import Round, Row
from .quiet import counted_rounds, is_disturbed
from .tail import is_even

NOISY_COV = 0.10
_TWO_SPEEDS, _PARTS = 3.5, 8
"""Two speeds are this far apart, and each has one part in so many of the batches."""


class CoreSpeed(NamedTuple):
    """What the probe said beside a row's batches."""

    probe_ns: float
    best_ns: int
    disturbed: bool


@dataclass(frozen=True)
class Summary:
    """Times are per call. A figure is None if there are too few samples for it."""

    samples: int
    median_ns: float
    iqr_ns: float | None
    cov: float | None
    interval_ns: tuple[float, float] | None
    quartiles_ns: tuple[float, float] | None = None
    p90_ns: float | None = None
    maximum_ns: float | None = None
    core: CoreSpeed | None = None

    @property
    def disturbed(self) -> bool:
        return bool(self.core and self.core.disturbed)

    @property
    def noisy(self) -> bool:
        return self.cov is not None and self.cov > NOISY_COV


def summarise_row(row: Row) -> Summary | None:
    if not (rounds := counted_rounds(row)):
        return None
    found = summarise(_by_process(rounds, row.calls))
    if not found.interval_ns and (
        ends := summarise(_by_process(row.rounds, row.calls)).interval_ns
    ):
        # Only one process had a quiet core, so all of them give the interval. That errs wide.
        ends = min(ends[0], found.median_ns), max(ends[1], found.median_ns)
        found = replace(found, interval_ns=ends)
    if not row.best_probe_ns:
        return found
    probe_ns = statistics.median(sum(pair) / 2 for each in rounds for pair in each.probes_ns)
    return replace(found, core=CoreSpeed(probe_ns, row.best_probe_ns, is_disturbed(row)))


def _by_process(rounds: Sequence[Round], calls: int) -> list[list[float]]:
    """A row that is paired with several others has several rounds in each process."""
    found: dict[int, list[float]] = {}
    for index, each in enumerate(rounds):
        own = found.setdefault(each.pair[0] if each.pair else index, [])
        own += (ns / calls for ns in each.batch_ns)
    return list(filter(None, found.values()))


def summarise(rounds: Sequence[Sequence[float]]) -> Summary:
    samples = [sample for batches in rounds for sample in batches]
    iqr = cov = quartiles = p90 = None
    if len(samples) > 1:
        lower, _, upper = statistics.quantiles(samples, n=4, method="inclusive")
        iqr, cov = upper - lower, _deviation(samples) / statistics.fmean(samples)
        quartiles, p90 = (lower, upper), deciles(samples)[-1]
    interval = _interval([statistics.median(batches) for batches in rounds])
    median = statistics.median(samples)
    return Summary(len(samples), median, iqr, cov, interval, quartiles, p90, max(samples))


def deciles(samples: Sequence[float]) -> list[float]:
    """p10 to p90."""
    return statistics.quantiles(samples, n=10, method="inclusive")


def _interval(medians: Sequence[float]) -> tuple[float, float] | None:
    """At 95%. Batches of one process are alike, so each process counts once."""
    if len(medians) < 2:
        return None
    _, low, high = mean_interval([math.log(median) for median in medians])
    return math.exp(low), math.exp(high)


def mean_interval(
    values: Sequence[float], level: float = 0.95, trim: float = 0
) -> tuple[float, float, float]:
    """The mean of two or more values, and the ends of its t-interval.

    With `trim`, that share is left out at each end, as in Tukey and McLaughlin's method.
    """
    cut, count = int(trim * len(values)), len(values)
    kept = sorted(values)[cut:-cut] if cut else values
    centre, freedom = statistics.fmean(kept), len(kept) - 1
    winsorised = [*[kept[0]] * cut, *kept, *[kept[-1]] * cut]
    error = _deviation(winsorised) * math.sqrt((count - 1) / (freedom * len(kept)))
    reach = float(stdtrit(freedom, (1 + level) / 2)) * error
    return centre, centre - reach, centre + reach


def _deviation(values: Sequence[float]) -> float:
    """statistics.stdev works in fractions, which is too slow between a comparison's pairs."""
    return math.dist(values, [statistics.fmean(values)] * len(values)) / math.sqrt(len(values) - 1)


def two_speeds(row: Row) -> tuple[float, float] | None:
    """The times of a call, if its batches fall into two groups that no slow host could explain."""
    logs: list[float] = []
    for each in row.rounds:
        short = [ns / row.calls for ns in each.batch_ns]
        # A long batch that is slower, and not in every lap, holds a rare cost.
        usual = statistics.median(short)
        long = [b.call_ns if is_even(b) else min(b.call_ns, usual) for b in each.long_batches]
        logs += map(math.log, short + long[:1] * len(short))
    if len(logs) < _PARTS:
        return None
    low, *_, high = statistics.quantiles(logs, n=_PARTS, method="inclusive")
    middle, apart = (low + high) / 2, high - low
    between = sum(abs(each - middle) < apart / 6 for each in logs)
    if apart < math.log(_TWO_SPEEDS) or between > len(logs) / _PARTS:
        return None
    quick, slow = ([each for each in logs if (each > middle) == side] for side in (False, True))
    return math.exp(statistics.median(quick)), math.exp(statistics.median(slow))
