"""Times verdicts and the main job beside an earlier checkout, and exits with 1 on a missed target.

    .venv/bin/python benchmarks/verdicts.py EARLIER [--new-commit]

Both checkouts must have built their workers and compared them once. Run it on a quiet machine, and
again under a program that disturbs the CPUs. docs/performance.md explains each figure.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
import released
from figures import BENCH, RUN, Figure, report, seconds

COMPARE = [*BENCH, "compare", "--suite", "cpu/small_work"]
ITSELF, ONE_THREAD = [*COMPARE, "tenferro", "tenferro"], ["--threads", "1"]
BUILD_LOGS = "work/build/**/*.log"


class Outcome(NamedTuple):
    seconds: float
    rows: str
    """What became of them."""
    doubtful: int


def outcome(command: list[str], folder: Path, checkout: Path | None = None) -> Outcome:
    """A `slower` exits with 1, and is no reason to lose the figure."""
    env = os.environ | ({"PYTHONPATH": str(checkout / "workflow/scripts")} if checkout else {})
    folder.mkdir(exist_ok=True)
    start = time.perf_counter()
    done = subprocess.run([*command, "--csv", "rows.csv"], cwd=folder, env=env, capture_output=True)
    total = time.perf_counter() - start
    assert done.returncode in (0, 1, 3), done.stderr
    if "verdict" not in (rows := pd.read_csv(folder / "rows.csv")):
        return Outcome(total, f"{rows.disturbed.sum()} disturbed", rows.disturbed.sum())
    tally = ", ".join(f"{count} {name}" for name, count in rows.verdict.value_counts().items())
    return Outcome(total, tally, (rows.verdict == "inconclusive").sum())


def beside(earlier: Path, folder: Path) -> Iterator[Figure]:
    def sooner(name: str, command: list[str], target: float, times: int = 1) -> Figure:
        turns = [
            (outcome(command, folder / "earlier", earlier), outcome(command, folder / "now"))
            for _ in range(times)
        ]
        ratio, (old, new) = median(a.seconds / b.seconds for a, b in turns), turns[-1]
        both = f"{new.seconds:.1f} s ({new.rows}) against {old.seconds:.1f} s ({old.rows})"
        met = ratio >= target and new.doubtful <= old.doubtful
        return Figure(name, f"{ratio:.2f} times sooner: {both}", f"{target:g} times", met)

    yield sooner("A verdict at one thread", [*ITSELF, *ONE_THREAD, "--fresh"], 3)
    yield sooner("A stored verdict", [*ITSELF, *ONE_THREAD], 1, times=5)
    yield sooner("A verdict at the profile's threads", [*ITSELF, "--fresh"], 3)
    yield sooner("The main job", [*RUN, "cpu/small_work", "--fresh"], 1)


def figure_of_a_new_commit(folder: Path) -> Figure:
    """The commit before it was built, but never compared, so neither side has its link orders."""
    checkout = folder / "tenferro-rs"
    released.make_repository(checkout)
    source = ["--tenferro", str(checkout)]
    seconds([*RUN, "cpu/small_work", *source, *ONE_THREAD, "--effort", "scan"], folder)
    earlier = set(folder.glob(BUILD_LOGS))
    released.commit_slower_solve(checkout, remark=time.ctime())
    total, tally, _ = outcome([*COMPARE, "HEAD~1", "HEAD", *source, *ONE_THREAD], folder)
    (log,) = (path for path in set(folder.glob(BUILD_LOGS)) - earlier if path.stat().st_size)
    spans = re.findall(r"Finished .* in (?:(\d+)m )?([\d.]+)s", log.read_text(encoding="utf-8"))
    compiling = sum(60 * int(minutes or 0) + float(rest) for minutes, rest in spans)
    assert compiling, f"{log} shows no build"
    return Figure(
        "From a new commit of tenferro-linalg to its verdict, at one thread",
        f"{compiling:.0f} s of compiling plus {total - compiling:.0f} s ({tally})",
        "plus at most 30 s",
        total - compiling <= 30,
    )


def figures(_: object) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from beside(Path(sys.argv[1]).absolute(), Path(scratch))
        if "--new-commit" in sys.argv:
            yield figure_of_a_new_commit(Path(scratch))


if __name__ == "__main__":
    sys.exit(report(figures))
