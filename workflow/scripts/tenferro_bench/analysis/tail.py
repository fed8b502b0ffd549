"""Costs that come too seldom for most batches to hold one, and that a median therefore hides.

A long batch is long enough to include such a cost. It is compared with its own laps, and with the
adjacent short batches.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ..model.run import LongBatch, Round, Row
from .quiet import counted_rounds

_CLEARING_LEAD = 2
"""One long batch can miss a cost, if the host's own interruption happens to offset it."""

ROW_GAP = 0.04
"""In a suite's run, a mean this far above the median counts as a rare cost."""

_EVEN = 0.05
"""Laps whose mean is further from their median hold a stall, the library's or the host's."""


class Look(NamedTuple):
    """What one round's or one pair's long batches found. Both figures are logarithms."""

    gap: float
    """Their time, or their ratio, over that of the short batches."""
    excess: float = 0
    """In a comparison, the gap within the candidate's own batches."""
    even: bool = False
    """Whether their own laps show no stall."""


def is_cleared(looks: Sequence[Look], limit: float) -> bool:
    """Whether enough long batches agree with the short ones. No more are needed then."""

    def weight(look: Look) -> float:
        if abs(look.gap) > limit:
            return -1
        # Both sides lost time, and the baseline's may have been an interruption.
        return 1 / 3 if look.excess > limit else 1

    # With no stall, a gap is the host's drift, which averages out, or a cost that lasts.
    even = [look.gap for look in looks if look.even]
    stalls = sum(look.gap > limit and not look.even for look in looks)
    if len(even) - stalls >= _CLEARING_LEAD and abs(statistics.fmean(even)) <= limit:
        return True
    return sum(map(weight, looks)) >= _CLEARING_LEAD


def has_tail(looks: Sequence[Look], limit: float) -> bool:
    """The host's interruptions hit some long batches, and a recurring cost hits them all."""
    if not looks or is_cleared(looks, limit):
        return False
    gaps = [look.gap for look in looks]
    in_the_candidate = all(look.excess > limit for look in looks) and max(gaps) > limit
    return in_the_candidate or abs(statistics.median_high(gaps)) > limit


def is_even(long: LongBatch) -> bool:
    return bool(long.typical_ns and abs(math.log(long.call_ns / long.typical_ns)) <= _EVEN)


def own_look(long: LongBatch, batch_ns: Sequence[int], calls: int) -> Look:
    """Within one side. A long batch that is quicker than the short ones shows no cost."""
    short_ns = statistics.median(batch_ns) / calls
    return Look(max(0, math.log(long.call_ns / short_ns)), even=is_even(long))


def own_looks(rounds: Sequence[Round], calls: int) -> list[Look]:
    """A round's last long batch is its longest."""
    looked = (each for each in rounds if each.long_batches)
    return [own_look(each.long_batches[-1], each.batch_ns, calls) for each in looked]


def mean_over_median(row: Row) -> float | None:
    """For a row of a suite's run that has a rare cost."""
    if not has_tail(looks := own_looks(counted_rounds(row), row.calls), ROW_GAP):
        return None
    return math.exp(statistics.median(look.gap for look in looks))
