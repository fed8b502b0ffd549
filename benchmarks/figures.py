"""What the benchmark scripts share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import scipy.stats

from tenferro_bench.catalog.config import load_config
from tenferro_bench.report.provenance import describe_host
from tenferro_bench.selection.requests import Requests

RUN = [sys.executable, "-m", "tenferro_bench.cli", "run"]


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    target: str
    met: bool


def agreement(name: str, ratios: Sequence[float], within: float) -> Figure:
    low, high = scipy.stats.quantile_test(ratios).confidence_interval()
    value = f"{median(ratios):.3f} ({low:.3f}–{high:.3f})"
    target = f"{1 - within:.2f}–{1 + within:.2f}"
    return Figure(name, value, target, abs(median(ratios) - 1) <= within)


def seconds(command: Sequence[str | Path], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def tabulate(figures: Callable[[Requests], Iterable[Figure]]) -> int:
    """Prints a Markdown table, and returns 1 if a target was missed."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        # As in a job: NumPy's idle threads would spin beside the clock. It reads this on import.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    requests = Requests(load_config([], {}))
    print(describe_host(requests.host), end="\n\n")
    print("| Figure | Measured | Target | |\n| --- | --- | --- | --- |")
    missed = False
    for figure in figures(requests):
        verdict = "met" if figure.met else "**missed**"
        print(f"| {figure.name} | {figure.value} | {figure.target} | {verdict} |", flush=True)
        missed |= not figure.met
    return int(missed)
