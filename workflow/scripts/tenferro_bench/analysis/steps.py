"""Where a row's history seems to step. Its runs are unpaired, so only `compare` can confirm one."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .ratios import slowed_by
from .statistics import Summary

LEAST_STEP = 0.05

_SCATTERS = 6
"""This many times the median change is four standard deviations of normal noise."""
_ENOUGH_CHANGES = 6
"""With fewer changes than this, the median change may itself be a step."""


@dataclass(frozen=True)
class Step:
    index: int
    """The step lies between this observation and the next."""
    ratio: float
    """The later median over the earlier."""


def suspect_steps(history: Sequence[Summary]) -> list[Step]:
    """Changes between neighbours that neither their intervals nor their cores' speeds explain."""
    ratios = [after.median_ns / before.median_ns for before, after in pairwise(history)]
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


def _apart(one: Summary, other: Summary) -> bool:
    """This asks more than a ratio's interval does, since a history has many neighbours."""
    quick, slow = sorted([one, other], key=lambda each: each.median_ns)
    if not (quick.interval_ns and slow.interval_ns):
        return False
    slowed = max(slowed_by(slow, quick), slowed_by(quick, slow))
    return quick.interval_ns[1] * slowed < slow.interval_ns[0]
