"""How often verdicts are right, over runs in which the truth is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from scipy.special import betaincinv

from ..model.comparison import PairedRow, Rule
from .statistics import mean_interval
from .verdicts import Judgement, judge_all, samples_of

UNPAIRED_THRESHOLD = 0.05


@dataclass(frozen=True)
class Trial:
    """One row of a calibration."""

    planted: float
    verdict: str
    interval: tuple[float, float] | None = None
    rare: bool = False

    @property
    def covered(self) -> bool:
        return bool(self.interval and self.interval[0] <= 1 + self.planted <= self.interval[1])


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int
    interval: tuple[float, float]
    """At 95%."""

    @property
    def value(self) -> float:
        return self.hits / self.total


@dataclass(frozen=True)
class Rates:
    false_slower: Rate
    false_faster: Rate
    same: Rate
    found: dict[float, Rate]
    """By planted slowdown."""
    found_rare: dict[float, Rate]
    """Likewise, where the cost came seldom."""
    covered: Rate
    covered_planted: Rate


def trials_of(rows: Sequence[PairedRow], rule: Rule) -> list[Trial]:
    paired = [row for row in rows if not row.unpaired]
    judged = judge_all(list(map(samples_of, paired)), rule, [bool(row.planted) for row in paired])
    return [_trial(row, found) for row, found in zip(paired, judged, strict=True) if found]


def unpaired_trials_of(rows: Sequence[PairedRow]) -> list[Trial]:
    """The usual way: the ratio of two medians, compared with a threshold."""
    trials = []
    for row in rows:
        if row.unpaired and all(side.rounds for side in row.rows):
            before, after = (median(side.rounds[0].batch_ns) for side in row.rows)
            changed = abs(after / before - 1) > UNPAIRED_THRESHOLD
            verdict = ("slower" if after > before else "faster") if changed else "same"
            trials.append(Trial(row.planted, verdict))
    return trials


def _trial(row: PairedRow, found: Judgement) -> Trial:
    return Trial(row.planted, found.verdict, found.interval, row.rare)


def rates_of(runs: Sequence[Sequence[Trial]]) -> Rates:
    plain = [[trial for trial in run if not trial.planted] for run in runs]
    planted = [[trial for trial in run if trial.planted] for run in runs]
    slowed = [trial for run in planted for trial in run]
    return Rates(
        false_slower=exact([any(t.verdict == "slower" for t in run) for run in plain]),
        false_faster=exact([any(t.verdict == "faster" for t in run) for run in plain]),
        same=by_run([[t.verdict == "same" for t in run] for run in plain]),
        found=_found([trial for trial in slowed if not trial.rare]),
        found_rare=_found([trial for trial in slowed if trial.rare]),
        covered=by_run([[t.covered for t in run] for run in plain]),
        covered_planted=by_run([[t.covered for t in run] for run in planted]),
    )


def _found(trials: Sequence[Trial]) -> dict[float, Rate]:
    return {
        size: exact([trial.verdict == "slower" for trial in trials if trial.planted == size])
        for size in sorted({trial.planted for trial in trials})
    }


def exact(outcomes: Sequence[bool]) -> Rate:
    """With the Clopper–Pearson interval."""
    hits, total = sum(outcomes), len(outcomes)
    low = betaincinv(hits, total - hits + 1, 0.025) if hits else 0
    high = betaincinv(hits + 1, total - hits, 0.975) if hits < total else 1
    return Rate(hits, total, (float(low), float(high)))


def by_run(runs: Sequence[Sequence[bool]]) -> Rate:
    """Rows of one run share its processes, so the interval is widened to that over runs."""
    pooled = exact([outcome for run in runs for outcome in run])
    shares = [sum(run) / len(run) for run in runs if run]
    _, low, high = mean_interval(shares) if len(shares) > 1 else (0, -math.inf, math.inf)
    interval = max(0, min(low, pooled.interval[0])), min(1, max(high, pooled.interval[1]))
    return Rate(pooled.hits, pooled.total, interval)
