"""Costs that come too seldom for most batches to hold one, and that a median therefore hides.

A long batch is long enough to include such a cost. It is compared with its own laps, and with the
adjacent short batches.
"""

import math
import statistics
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..model.run import LongBatch, Round, Row
from .quiet import counted_rounds

_CLEARING_LEAD = 2
"""One long batch can miss a cost, if the host's own interruption happens to offset it."""

ROW_GAP = 0.04
"""In a suite's run, a mean this far above the median counts as a rare cost."""

_EVEN = 0.03
"""How far the mean of even laps may be from their median. A cost of a tenth adds at least 5% to a
long batch, which may hold only one where it almost held two."""

_DRIFT = 0.08
"""A long batch's typical lap may be this far from the short batches, since the host's speed drifts.
A wider gap can be a cost that sets in during a long run of calls, and so is in most laps."""


class Look(NamedTuple):
    """What one round's or one pair's long batches found. Both figures are logarithms."""

    gap: float
    """Their time, or their ratio, over that of the short batches."""
    excess: float = 0
    """In a comparison, the gap within the candidate's own batches."""
    even: tuple[bool, ...] = ()
    """By side, whether its long batch's own laps show that it holds no cost."""

    def is_clear(self, limit: float) -> bool:
        return any(self.even) or abs(self.gap) <= limit


def is_cleared(looks: Sequence[Look], limit: float) -> bool:
    """Whether enough long batches agree with the short ones. No more are needed then."""

    def weight(look: Look) -> float:
        if abs(look.gap) > limit:
            return -1
        # Both sides lost time, and the baseline's may have been an interruption.
        return 1 / 3 if look.excess > limit else 1

    # Laps need no other side, so each side may be cleared by a look of its own.
    sides = zip(*(look.even for look in looks if look.even), strict=True)
    leads = [max(accumulate(_CLEARING_LEAD if even else -1 for even in own)) for own in sides]
    return max(min(leads, default=0), sum(map(weight, looks))) >= _CLEARING_LEAD


def has_tail(looks: Sequence[Look], limit: float) -> bool:
    """The host's interruptions hit some long batches, and a recurring cost hits them all."""
    if not looks or is_cleared(looks, limit):
        return False
    gaps = [look.gap for look in looks]
    in_the_candidate = all(look.excess > limit for look in looks) and max(gaps) > limit
    return in_the_candidate or abs(statistics.median_high(gaps)) > limit


def evenness(longs: Sequence[LongBatch], short_ratio: float) -> tuple[bool, ...]:
    """Empty with no laps. `short_ratio` is what the short batches gave: one side's time per call,
    or the candidate's over the baseline's."""
    typical = [each.typical_ns for each in longs if each.typical_ns]
    if len(typical) < len(longs):
        return ()
    *baseline, ours = typical
    agree = abs(math.log(ours / math.prod(baseline) / short_ratio)) <= _DRIFT
    both = zip(longs, typical, strict=True)
    return tuple(agree and abs(math.log(long.call_ns / ns)) <= _EVEN for long, ns in both)


def own_look(long: LongBatch, batch_ns: Sequence[int], calls: int) -> Look:
    """Within one side. A long batch that is quicker than the short ones shows no cost."""
    short_ns = statistics.median(batch_ns) / calls
    return Look(max(0, math.log(long.call_ns / short_ns)), even=evenness([long], short_ns))


def own_looks(rounds: Sequence[Round], calls: int) -> list[Look]:
    """A round's last long batch is its longest."""
    looked = (each for each in rounds if each.long_batches)
    return [own_look(each.long_batches[-1], each.batch_ns, calls) for each in looked]


def mean_over_median(row: Row) -> float | None:
    """For a row of a suite's run that has a rare cost."""
    if not has_tail(looks := own_looks(counted_rounds(row), row.calls), ROW_GAP):
        return None
    return math.exp(statistics.median(look.gap for look in looks))
