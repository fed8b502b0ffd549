"""Where a row's history seems to step. Its runs are unpaired, so only `compare` can confirm one."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .drift import Probes, clearly_faster, drift
from .statistics import Summary

LEAST_STEP = 0.05

_SCATTERS = 6
"""So many median changes are four standard deviations of normal noise."""
_ENOUGH_CHANGES = 6
"""Among fewer, the median change may itself be a step."""


@dataclass(frozen=True)
class Step:
    index: int
    """The step lies between this observation and the next."""
    ratio: float
    """The later median over the earlier."""


def suspect_steps(history: Sequence[tuple[Summary, Probes]]) -> list[Step]:
    """Changes between neighbours that neither their intervals nor the host's drift explain."""
    ratios = [after.median_ns / before.median_ns for (before, _), (after, _) in pairwise(history)]
    changes = [abs(math.log(ratio)) for ratio in ratios]
    least = math.log1p(LEAST_STEP)
    if len(changes) >= _ENOUGH_CHANGES:
        # A host can be slow for a whole job in a way that no probe shows. The history shows it.
        least = max(least, _SCATTERS * statistics.median(changes))
    return [
        Step(index, ratio)
        for index, (ratio, change) in enumerate(zip(ratios, changes, strict=True))
        if change > least and _apart(history[index], history[index + 1])
    ]


def _apart(one: tuple[Summary, Probes], other: tuple[Summary, Probes]) -> bool:
    between = drift([one[1], other[1]])
    return clearly_faster(one[0], other[0], between) or clearly_faster(other[0], one[0], between)
