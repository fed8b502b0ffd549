"""Sets today's rule against 0.2.0's on the same seeded times, and exits with 1 if it is worse.

    .venv/bin/python benchmarks/simulations.py

Live runs are too few to show a small loss. The machine need not be quiet.
"""

import math
import sys
from collections.abc import Callable, Iterator

import numpy as np
from figures import Figure, report
from scipy.stats import binomtest

from tenferro_bench.analysis.verdicts import Judgement, Samples, judge_all
from tenferro_bench.model.comparison import Rule

RUNS, ROWS, CHANGES = 10_000, 34, (0.02, 0.03, 0.05, -0.03)
EARLIER = Rule(
    edition=1, looks=(6, 10, 16, 24, 36, 48), look_weights=(1, 1, 1, 2, 4, 7), sought_level=0.95
)
FEWER_TURNS = 1.02
"""Today's pairs have six turns on a quiet core, and vary this much more than with eight."""

Run = list[Judgement]


def simulate(seed: int) -> tuple[Run, Run]:
    """By the earlier rule and by today's. Every other run has heavy tails."""
    random, changes = np.random.default_rng(seed), [0] * ROWS + list(CHANGES)
    shape = len(changes), Rule().most_pairs
    noise = random.standard_t(3, shape) / math.sqrt(3) if seed % 2 else random.normal(0, 1, shape)
    noise *= 0.024 * random.lognormal(0, 0.3, (len(changes), 1))

    def judged(rule: Rule, scale: float) -> Run:
        logs = scale * noise + np.log1p(changes)[:, None]
        found = judge_all([*map(Samples, logs.tolist())], rule, [*map(bool, changes)])
        return [each for each in found if each]

    return judged(EARLIER, 1), judged(Rule(), FEWER_TURNS)


def figures(_: object) -> Iterator[Figure]:
    runs = list(map(simulate, range(RUNS)))

    def errors(name: str, is_wrong: Callable[[Run], bool]) -> Figure:
        """It is worse if a sign test says so, on the runs in which the two rules differ."""
        wrong = np.array([[is_wrong(run) for run in both] for both in runs])
        lost, gained = (int((wrong[:, at] & ~wrong[:, 1 - at]).sum()) for at in (1, 0))
        is_worse = lost > gained and binomtest(lost, lost + gained).pvalue < 0.05
        before, now = wrong.mean(0)
        return Figure(name, f"{now:.2%}, and {before:.2%} before", "no worse", not is_worse)

    def among_the_unchanged(verdict: str) -> Callable[[Run], bool]:
        return lambda run: any(each.verdict == verdict for each in run[:ROWS])

    def misses(at: int) -> Callable[[Run], bool]:
        return lambda run: run[ROWS + at].verdict != ("slower" if CHANGES[at] > 0 else "faster")

    for verdict in ("slower", "faster", "inconclusive"):
        yield errors(f"Runs with an unchanged row that is {verdict}", among_the_unchanged(verdict))
    for at, change in enumerate(CHANGES):
        yield errors(f"Changes of {change:+.0%} that are missed", misses(at))
    pairs = np.mean([[[j.pairs.stop for j in run[:ROWS]] for run in two] for two in runs], (0, 2))
    value = f"{pairs[1]:.1f}, and {pairs[0]:.1f} before"
    yield Figure("Pairs per unchanged row", value, "fewer", pairs[1] < pairs[0])


if __name__ == "__main__":
    sys.exit(report(figures))
