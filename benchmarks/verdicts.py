"""Measures how long a verdict takes, and exits with 1 if it misses a target.

    ./bench run cpu/small_work && .venv/bin/python benchmarks/verdicts.py

Run it on a quiet machine. docs/performance.md explains each figure.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import released
from figures import BENCH, RUN, Figure, report, seconds

from tenferro_bench.selection.requests import Requests

COMPARE = [*BENCH, "compare", "--suite", "cpu/small_work", "--fresh"]
ONE_THREAD = ["--threads", "1"]
BUILD_LOGS = "work/build/**/*.log"


def verdict(folder: Path, *arguments: str) -> tuple[float, str]:
    """Its seconds and its tally. A `slower` exits with 1, and is no reason to lose the figure."""
    start = time.perf_counter()
    done = subprocess.run([*COMPARE, *arguments], cwd=folder, capture_output=True, text=True)
    total = time.perf_counter() - start
    tally = re.search(r"\d+ slower, \d+ faster", done.stderr)
    assert tally, done.stderr
    return total, tally[0]


def figures_of_one_build(folder: Path) -> Iterator[Figure]:
    for name, flags, limit in (("one thread", ONE_THREAD, 60), ("the profile's threads", [], 90)):
        total, tally = verdict(folder, "tenferro", "tenferro", *flags)
        value = f"{total:.0f} s ({tally})"
        yield Figure(f"A verdict on 166 cases, at {name}", value, f"under {limit} s", total < limit)


def figure_of_a_new_commit(folder: Path) -> Figure:
    """The commit before it was built, but never compared, so neither side has its link orders."""
    checkout = folder / "tenferro-rs"
    released.make_repository(checkout)
    source = ["--tenferro", str(checkout)]
    seconds([*RUN, "cpu/small_work", *source, *ONE_THREAD, "--effort", "scan"], folder)
    earlier = set(folder.glob(BUILD_LOGS))
    released.commit_slower_solve(checkout, remark=time.ctime())
    total, tally = verdict(folder, "HEAD~1", "HEAD", *source, *ONE_THREAD)
    (log,) = (path for path in set(folder.glob(BUILD_LOGS)) - earlier if path.stat().st_size)
    spans = re.findall(r"Finished .* in (?:(\d+)m )?([\d.]+)s", log.read_text(encoding="utf-8"))
    compiling = sum(60 * int(minutes or 0) + float(rest) for minutes, rest in spans)
    assert compiling, f"{log} shows no build"
    return Figure(
        "From a new commit of tenferro-linalg to its verdict, at one thread",
        f"{compiling:.0f} s of compiling plus {total - compiling:.0f} s ({tally})",
        "plus at most 60 s",
        total - compiling <= 60,
    )


def figures(requests: Requests) -> Iterator[Figure]:
    recipe = requests.request("local", "cpu/small_work").backends[0].recipe
    if not (recipe and recipe.built):
        sys.exit("Build the worker first: ./bench run cpu/small_work")
    with tempfile.TemporaryDirectory() as scratch:
        yield from figures_of_one_build(Path(scratch))
        yield figure_of_a_new_commit(Path(scratch))


if __name__ == "__main__":
    sys.exit(report(figures))
