"""From pairs of processes to verdicts. docs/verdicts.md gives the rule in words.

The job asks these functions what to measure next, and the report asks them what was found.
"""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..model.comparison import PairedRow, Rule
from . import tail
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
    by_mean: bool = False
    """Whether the long batches decided it, because they disagreed with the short ones."""
    in_the_tail: bool = False
    """Whether the typical call did not change that way by enough to count."""


@dataclass(frozen=True)
class Samples:
    """A row's log ratios, by pair."""

    typical: Sequence[float]
    """From the short batches."""
    looks: Sequence[tail.Look] = ()
    """One per pair, until the long batches have cleared the row of a rare cost."""
    threshold: float = 0

    @property
    def mean(self) -> list[float]:
        """From the long batches."""
        return [typical + look.gap for typical, look in zip(self.typical, self.looks, strict=False)]

    def has_tail(self, rule: Rule) -> bool:
        return tail.has_tail(self.looks[: rule.screen_pairs], rule.tail_gap)


def adjacent_log_ratio(baseline: Sequence[float], candidate: Sequence[float], first: int) -> float:
    """One pair's number: the median over neighbouring batches, which met the same machine."""
    leading, following = (candidate, baseline) if first else (baseline, candidate)
    neighbours = itertools.chain(
        zip(leading, following, strict=True), zip(leading[1:], following, strict=False)
    )
    median = statistics.median(math.log(follower / leader) for leader, follower in neighbours)
    return -median if first else median


def samples_of(row: PairedRow, pairs: int | None = None) -> Samples:
    """From the row's first `pairs` pairs, or from all. Empty unless both sides passed.

    A planted row's extra calls are not divided out, so they show as a slowdown.
    """
    baseline, candidate = row.rows
    if not (baseline.status == candidate.status == "ok" and row.firsts):
        return Samples([])
    log_calls = 0 if row.planted else math.log(candidate.calls / baseline.calls)
    typical, looks = [], []
    rounds = zip(baseline.rounds, candidate.rounds, row.firsts, strict=True)
    for ours, theirs, first in itertools.islice(rounds, pairs):
        typical.append(adjacent_log_ratio(ours.batch_ns, theirs.batch_ns, first) - log_calls)
        before, after = ([batch.call_ns for batch in each.long_batches] for each in (ours, theirs))
        if before:
            gap = adjacent_log_ratio(before, after, first) - typical[-1]
            longs = ours.long_batches[0], theirs.long_batches[0]
            excess = tail.own_look(longs[1], theirs.batch_ns, candidate.calls).gap
            even = all(map(tail.is_even, longs))
            looks.append(tail.Look(gap, excess, even))
    return Samples(typical, looks, row.threshold)


def judge_all(
    samples: Sequence[Samples], rule: Rule, planted: Sequence[bool] = ()
) -> list[Judgement | None]:
    """Judges a family of rows. None for a row that has not been screened.

    Each planted row is judged as if it were the only planted one. The other rows are judged as
    if nothing had been planted.
    """
    rows = list(itertools.zip_longest(samples, planted))
    tests = sum(_tests(each, rule) for each, extra in rows if not extra)
    return [
        _judge(each, rule, tests + (_tests(each, rule) if extra else 0)) for each, extra in rows
    ]


def _tests(samples: Samples, rule: Rule) -> int:
    """How many tests the screen leaves open: none, one of the typical time, or also the mean's."""
    if len(samples.typical) < rule.screen_pairs:
        return 0
    if samples.has_tail(rule):
        return 2
    screen = samples.typical[: rule.screen_pairs]
    centre, low, high = mean_interval(screen, 0.95, rule.trim)
    if samples.threshold:
        faster = rule.edition > 1 and math.expm1(centre) < -rule.least_change
        return int(faster or _leaves(samples.threshold, rule, low, high))
    unclear = _beyond(rule.same_within, low, high) or _may_be_slower(screen, rule)
    return int(unclear or _beyond(rule.least_change, centre))


def _may_be_slower(logs: Sequence[float], rule: Rule) -> bool:
    _, _, high = mean_interval(logs, rule.sought_level, rule.trim)
    return rule.sought_slowdown is not None and math.expm1(high) > rule.sought_slowdown


def _judge(samples: Samples, rule: Rule, tests: int) -> Judgement | None:
    if len(samples.typical) < rule.screen_pairs:
        return None
    if not _tests(samples, rule):
        return _judgement("same", rule, samples.typical, range(rule.screen_pairs))
    typical = _confirm(samples.typical, samples.threshold, rule, tests)
    if not samples.has_tail(rule):
        return typical

    mean = _confirm(samples.mean, samples.threshold, rule, tests)
    usual = statistics.fmean(samples.typical[pair] for pair in mean.pairs)
    ways = {_direction(log, samples.threshold, rule) for log in (usual, math.log(mean.ratio))}
    mean = replace(mean, by_mean=True, in_the_tail=len(ways) > 1)
    gaps = [look.gap for look in samples.looks[rule.screen_pairs :]]
    if len(gaps) < rule.looks[0]:
        return typical  # It is inconclusive so far.
    _, low, high = mean_interval(gaps, _AFTER_STOPPING)
    if low > rule.tail_gap or high < -rule.tail_gap:
        return mean
    agree = not _beyond(rule.same_within, low, high)
    # Long batches suffer most from a busy host, and their noise must not hide a plain slowdown.
    if typical.verdict == "slower" or (agree and mean.verdict != "slower"):
        return typical
    return mean


def _confirm(logs: Sequence[float], threshold: float, rule: Rule, tests: int) -> Judgement:
    start = rule.screen_pairs
    # The screen may have chosen this row by chance, so only fresh pairs decide it.
    fresh = logs[start:]
    each_weight = rule.false_alarms / (rule.margin * tests * sum(rule.look_weights))
    for look, weight in zip(rule.looks, rule.look_weights, strict=True):
        if look > len(fresh):
            break
        if weight and (verdict := _change(fresh[:look], threshold, rule, weight * each_weight)):
            return _judgement(verdict, rule, logs, range(start, start + look))
        # To clear a row raises no alarm, so the screen's pairs may count for that.
        pairs = range(0 if rule.edition > 2 else start, start + look)
        if _is_the_same(logs[pairs.start : pairs.stop], threshold, rule):
            return _judgement("same", rule, logs, pairs)
    unfinished = len(fresh) < rule.looks[-1]
    if len(fresh) < rule.looks[0]:
        return _judgement("inconclusive", rule, logs, range(start), open=unfinished)
    interval = mean_interval(fresh, _AFTER_STOPPING, rule.trim)
    wide = (
        _leaves(threshold, rule, *interval) if threshold else _beyond(rule.same_within, *interval)
    )
    verdict = "inconclusive" if wide else "same"
    return _judgement(verdict, rule, logs, range(start, len(logs)), open=unfinished)


def _direction(centre: float, threshold: float, rule: Rule) -> int:
    """1 for a slowdown that is large enough to count, and -1 for such a speedup."""
    if math.expm1(centre) > (threshold or rule.least_change):
        return 1
    of_speedups = threshold if rule.edition == 1 else 0
    return -1 if math.expm1(centre) < -(of_speedups or rule.least_change) else 0


def _change(
    logs: Sequence[float], threshold: float, rule: Rule, false_alarms: float
) -> Verdict | None:
    centre, low, high = mean_interval(logs, 1 - 2 * false_alarms, rule.trim)
    direction = _direction(centre, threshold, rule)
    if direction > 0 and math.expm1(low) > threshold:
        return "slower"
    if direction < 0 and math.expm1(high) < (-threshold if rule.edition == 1 else 0):
        return "faster"
    return None


def _is_the_same(logs: Sequence[float], threshold: float, rule: Rule) -> bool:
    centre, low, high = mean_interval(logs, _AFTER_STOPPING, rule.trim)
    if _direction(centre, threshold, rule):
        return False
    if threshold:
        return not _leaves(threshold, rule, centre, low, high)
    return not (_beyond(rule.sought_change, low, high) or _may_be_slower(logs, rule))


def _leaves(threshold: float, rule: Rule, *logs: float) -> bool:
    """A threshold is for slowdowns. The rule's first edition held speedups to it too."""
    return _beyond(threshold, *logs) if rule.edition == 1 else math.expm1(max(logs)) > threshold


def _beyond(change: float, *logs: float) -> bool:
    return any(abs(math.expm1(log)) > change for log in logs)


def _judgement(
    verdict: Verdict, rule: Rule, logs: Sequence[float], pairs: range, *, open: bool = False
) -> Judgement:
    level = _AFTER_STOPPING if pairs.stop > rule.screen_pairs else 0.95
    centre, low, high = map(
        math.exp, mean_interval(logs[pairs.start : pairs.stop], level, rule.trim)
    )
    return Judgement(verdict, centre, (low, high), pairs, open)
