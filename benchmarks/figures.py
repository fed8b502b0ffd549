"""What the benchmark scripts share."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
import scipy.stats
from tabulate import tabulate

from tenferro_bench import console
from tenferro_bench.catalog.config import load_config
from tenferro_bench.pages.views.provenance import describe_host
from tenferro_bench.selection.requests import Requests

BENCH = [sys.executable, "-m", "tenferro_bench.cli"]
RUN = [*BENCH, "run"]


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
    return Figure(name, value, target, 1 - within <= low <= high <= 1 + within)


def seconds(command: Sequence[str | Path], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def watched(command: Sequence[str], folder: Path, status: int = 0) -> tuple[float, int]:
    """Its wall time, and the most memory of all its processes, with shared pages counted once."""
    start, peak_bytes = time.monotonic(), 0
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            found = [each.memory_full_info() for each in (process, *process.children())]
            peak_bytes = max(peak_bytes, sum(getattr(each, "pss", each.rss) for each in found))
        time.sleep(0.05)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - start, peak_bytes


def report(figures: Callable[[Requests], Iterable[Figure]]) -> int:
    """Prints a Markdown table, and returns 1 if a target was missed."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        # As in a job: NumPy's idle threads would spin beside the clock. It reads this on import.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    requests = Requests(load_config([], {}))
    print(describe_host(requests.host), end="\n\n")
    found = []
    for figure in figures(requests):
        console.say(f"{figure.name}: {figure.value}")
        found.append(figure)
    rows = [(f.name, f.value, f.target, "met" if f.met else "**missed**") for f in found]
    print(tabulate(rows, ["Figure", "Measured", "Target", ""], "pipe", disable_numparse=True))
    return int(not all(figure.met for figure in found))
