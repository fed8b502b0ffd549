"""Measures how far two fresh runs differ, and exits with 1 if it misses a target.

    .venv/bin/python benchmarks/repeats.py

Run it on an idle host, and under a program that disturbs the CPUs. docs/performance.md explains it.
"""

import itertools
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from figures import RUN, Figure, report, seconds

from tenferro_bench.selection.requests import Requests

RUNS = 4
COMMAND = [*RUN, "cpu/cpu_ops", "--backends", "tenferro-eager,pytorch-cpu", "--threads", "1"]
TIME = "median_ns", "ci_low_ns", "ci_high_ns"
RATIO = "ratio", "ratio_ci_low", "ratio_ci_high"


def fresh_run(*flags: str) -> tuple[pd.DataFrame, float]:
    """Its rows, and how long it took."""
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds([*COMMAND, *flags, "--csv", "rows.csv"], Path(folder))
        return pd.read_csv(Path(folder, "rows.csv"), index_col=["case", "backend"]), taken


def differences(
    name: str, runs: Sequence[pd.DataFrame], columns: Sequence[str], targets: tuple[float, float]
) -> Iterator[Figure]:
    """For each row of each two runs: the larger value over the smaller, less 1."""
    value, low, high = columns
    apart, overlaps = [], []
    for first, second in itertools.combinations([run.dropna(subset=value) for run in runs], 2):
        one, other = first.align(second, join="inner")
        apart += list(np.expm1(np.abs(np.log(one[value] / other[value]))))
        overlaps += list((one[low] <= other[high]) & (other[low] <= one[high]))
    usual, worst = np.percentile(apart, [50, 95])
    met = bool(usual <= targets[0] and worst <= targets[1])
    wanted = ", ".join(f"{target:.0%}" for target in targets)
    yield Figure(f"{name}: median, 95th percentile", f"{usual:.1%}, {worst:.1%}", wanted, met)
    share = float(np.mean(overlaps))
    yield Figure(f"{name}: intervals that overlap", f"{share:.1%}", "at least 90%", share >= 0.9)


def cost(name: str, runs: Sequence[pd.DataFrame], times: Sequence[float]) -> Figure:
    disturbed = sum(run.disturbed.sum() for run in runs)
    value = f"{median(times):.0f} s; {disturbed} of {sum(map(len, runs))} rows disturbed"
    return Figure(name, value, "", met=True)


def figures(_: Requests) -> Iterator[Figure]:
    runs, times = zip(*(fresh_run() for _ in range(RUNS)), strict=True)
    yield from differences("Times", runs, TIME, (0.04, 0.12))
    yield from differences("Ratios", runs, RATIO, (0.05, 0.15))
    yield cost("A run", runs, times)
    runs, times = zip(*(fresh_run("--paired") for _ in range(RUNS)), strict=True)
    yield from differences("Paired ratios", runs, RATIO, (0.02, 0.08))
    yield cost("A paired run", runs, times)


if __name__ == "__main__":
    sys.exit(report(figures))
