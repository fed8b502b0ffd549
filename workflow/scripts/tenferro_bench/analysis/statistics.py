"""The figures of one row. There is one definition of each, and it is here."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtrit

from ..model.run import Row

NOISY_COV = 0.10


@dataclass(frozen=True)
class Summary:
    """Times are for one call. What the samples are too few for is None."""

    samples: int
    median_ns: float
    iqr_ns: float | None
    cov: float | None
    interval_ns: tuple[float, float] | None
    quartiles_ns: tuple[float, float] | None = None
    p90_ns: float | None = None
    maximum_ns: float | None = None

    @property
    def noisy(self) -> bool:
        return self.cov is not None and self.cov > NOISY_COV


def summarise_row(row: Row) -> Summary | None:
    rounds = [[ns / row.calls for ns in each.batch_ns] for each in row.rounds if each.batch_ns]
    return summarise(rounds) if rounds else None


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


def mean_interval(values: Sequence[float], level: float = 0.95) -> tuple[float, float, float]:
    """The mean of two or more values, and the ends of its t-interval."""
    count, centre = len(values), statistics.fmean(values)
    reach = float(stdtrit(count - 1, (1 + level) / 2)) * _deviation(values) / math.sqrt(count)
    return centre, centre - reach, centre + reach


def _deviation(values: Sequence[float]) -> float:
    """statistics.stdev works in fractions, which is too slow between a comparison's pairs."""
    return math.dist(values, [statistics.fmean(values)] * len(values)) / math.sqrt(len(values) - 1)
