"""From pairs of processes to verdicts. docs/comparing.md gives the rule in words.

The job asks these functions what to measure next, and the report asks them what was found.
"""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..model.comparison import PairedRow, Rule
from .statistics import mean_interval

Verdict = Literal["slower", "faster", "same", "inconclusive"]

_AFTER_STOPPING = 0.975
"""Sampling stops when the data look decisive. An interval this wide then still covers 95%."""


@dataclass(frozen=True)
class Judgement:
    """Ratios are of the candidate's time over the baseline's."""

    verdict: Verdict
    ratio: float
    interval: tuple[float, float]
    pairs: range
    """Those that the figures rest on."""
    open: bool = False
    """Whether more pairs could change the verdict."""


def adjacent_log_ratio(baseline: Sequence[float], candidate: Sequence[float], first: int) -> float:
    """One pair's number: the median over neighbouring batches, which met the same machine."""
    leading, following = (candidate, baseline) if first else (baseline, candidate)
    neighbours = itertools.chain(
        zip(leading, following, strict=True), zip(leading[1:], following, strict=False)
    )
    median = statistics.median(math.log(follower / leader) for leader, follower in neighbours)
    return -median if first else median


def log_ratios(row: PairedRow) -> list[float]:
    """By pair. Empty unless both sides passed. Planted calls are not counted, and so show."""
    baseline, candidate = row.rows
    if not (baseline.status == candidate.status == "ok"):
        return []
    calls = 0 if row.planted else math.log(candidate.calls / baseline.calls)
    return [
        adjacent_log_ratio(ours.batch_ns, theirs.batch_ns, first) - calls
        for ours, theirs, first in zip(baseline.rounds, candidate.rounds, row.firsts, strict=True)
    ]


def judge_all(
    samples: Sequence[Sequence[float]], rule: Rule, planted: Sequence[bool] = ()
) -> list[Judgement | None]:
    """Judges a family of rows by their log ratios. None for a row that has not been screened.

    A planted row is judged as the only one, and the others as if there were none.
    """
    rows = list(itertools.zip_longest(samples, planted))
    suspects = sum(_is_suspect(logs, rule) for logs, extra in rows if not extra)
    return [_judge(logs, rule, suspects + bool(extra)) for logs, extra in rows]


def _is_suspect(logs: Sequence[float], rule: Rule) -> bool:
    if len(logs) < rule.screen_pairs:
        return False
    centre, low, high = mean_interval(logs[: rule.screen_pairs])
    return _beyond(rule.least_change, centre) or _beyond(rule.same_within, low, high)


def _judge(logs: Sequence[float], rule: Rule, suspects: int) -> Judgement | None:
    start = rule.screen_pairs
    if len(logs) < start:
        return None
    if not _is_suspect(logs, rule):
        return _judgement("same", logs, range(start))

    # The screen chose this row for its luck, so only fresh pairs may convict it.
    fresh = logs[start:]
    each_test = rule.false_alarms / (rule.margin * suspects * len(rule.looks))
    for look in (look for look in rule.looks if look <= len(fresh)):
        centre, low, high = mean_interval(fresh[:look], 1 - 2 * each_test)
        pairs = range(start, start + look)
        if not _beyond(rule.least_change, centre):
            if not _beyond(rule.sought_change, *mean_interval(fresh[:look], _AFTER_STOPPING)):
                return _judgement("same", logs, pairs)
        elif low > 0 or high < 0:
            return _judgement("slower" if low > 0 else "faster", logs, pairs)

    unfinished = len(fresh) < rule.looks[-1]
    if len(fresh) < rule.looks[0]:
        return _judgement("inconclusive", logs, range(start), open=unfinished)
    wide = _beyond(rule.same_within, *mean_interval(fresh, _AFTER_STOPPING))
    verdict: Verdict = "inconclusive" if wide else "same"
    return _judgement(verdict, logs, range(start, len(logs)), open=unfinished)


def _beyond(change: float, *logs: float) -> bool:
    return any(abs(math.expm1(log)) > change for log in logs)


def _judgement(
    verdict: Verdict, logs: Sequence[float], pairs: range, *, open: bool = False
) -> Judgement:
    level = _AFTER_STOPPING if pairs.start else 0.95
    centre, low, high = map(math.exp, mean_interval(logs[pairs.start : pairs.stop], level))
    return Judgement(verdict, centre, (low, high), pairs, open)
