"""Measures `--bench` against real criterion, and exits with 1 if it misses a target.

    .venv/bin/python benchmarks/benches.py

It takes about 25 minutes. Run it on a quiet machine. docs/performance.md explains each figure.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import released
from figures import BENCH, Figure, agreement, report

from tenferro_bench.analysis.rates import exact
from tenferro_bench.build.cargo_settings import tool_environment
from tenferro_bench.build.toolchain import Toolchain, find_toolchain
from tenferro_bench.selection.requests import Requests

COMPARISONS = 20


@dataclass(frozen=True)
class Outcome:
    seconds: float
    times_ns: dict[str, float]
    slower: int
    changed: int
    """Slower or faster."""


class Peer:
    """A repository of the package in peer/, with one commit."""

    def __init__(self, scratch: Path, toolchain: Toolchain) -> None:
        self._scratch, self._toolchain = scratch, toolchain
        self._folder = shutil.copytree(Path(__file__).with_name("peer"), scratch / "peer")
        released.git(self._folder, "init", "--quiet")
        released.commit(self._folder, "The peer")

    def criterion(self, bench: str, *arguments: str) -> Outcome:
        """It compares with its own last run, unless the arguments name a baseline."""
        target = self._scratch / "target"
        command = [str(self._toolchain.bin / "cargo"), "bench", "--bench", bench, "--", *arguments]
        env = tool_environment(self._toolchain, target)
        start = time.perf_counter()
        said = subprocess.check_output(
            command, cwd=self._folder, env=env, stderr=subprocess.DEVNULL, text=True
        )
        seconds = time.perf_counter() - start
        estimates = (target / "criterion").glob("*/new/estimates.json")
        times = {
            path.parents[1].name: json.loads(path.read_bytes())["median"]["point_estimate"]
            for path in estimates
        }
        changes = re.findall("Performance has (regressed|improved)", said)
        return Outcome(seconds, times, changes.count("regressed"), len(changes))

    def ours(self, bench: str, *flags: str) -> Outcome:
        """In a new folder, so nothing is stored. `--fresh` also looks for steady states again."""
        chosen = ["--repo", str(self._folder), "--bench", bench, *flags, "--csv", "-"]
        start = time.perf_counter()
        done = subprocess.run(
            [*BENCH, "compare", "HEAD", "HEAD", *chosen],
            cwd=tempfile.mkdtemp(dir=self._scratch),
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        rows = list(csv.DictReader(done.stdout.splitlines()))
        assert rows, done.stderr
        verdicts = [row["verdict"] for row in rows]
        slower = verdicts.count("slower")
        times = {row["case"]: float(row["baseline_ns"]) for row in rows}
        return Outcome(seconds, times, slower, slower + verdicts.count("faster"))


def false_alarms(name: str, outcomes: list[Outcome], *, promised: bool) -> Figure:
    rate = exact([each.slower > 0 for each in outcomes])
    low, high = rate.interval
    changed = sum(each.changed for each in outcomes)
    rows = sum(len(each.times_ns) for each in outcomes)
    value = f"{rate.hits} of {rate.total} ({low:.1%}–{high:.1%}); {changed} of {rows} rows changed"
    target = "1% is not excluded" if promised else ""
    return Figure(f"Runs with a false slowdown, {name}", value, target, not promised or low <= 0.01)


def sooner(name: str, theirs: float, ours: list[Outcome], target: int) -> Figure:
    times = [each.seconds for each in ours]
    value = (
        f"{theirs / median(times):.1f} times ({theirs:.0f} s; "
        f"ours {median(times):.1f} s, {min(times):.1f}–{max(times):.1f})"
    )
    met = theirs >= target * median(times)
    return Figure(f"A verdict on {name} comes sooner", value, f"{target} times", met)


def figures_of_loops(peer: Peer) -> Iterator[Figure]:
    peer.criterion("loops")
    turns = [(peer.ours("loops"), peer.criterion("loops")) for _ in range(COMPARISONS)]
    for loop in turns[0][0].times_ns:
        ratios = [ours.times_ns[loop] / theirs.times_ns[loop] for ours, theirs in turns]
        yield agreement(f"Our median over criterion's, `{loop}`", ratios, 0.05)
    ours, theirs = (list(own) for own in zip(*turns, strict=True))
    yield false_alarms("ours", ours, promised=True)
    yield false_alarms("criterion's", theirs, promised=False)


def figures_of_sizes(peer: Peer) -> Iterator[Figure]:
    known, looking, theirs = [], [], 0.0
    for step in ("--save-baseline", "--baseline"):
        theirs += peer.criterion("sizes", step, "before").seconds
        looking.append(peer.ours("sizes", "--fresh"))
        known += [peer.ours("sizes") for _ in range(2)]
    yield sooner("12 ids whose steady states are known", theirs, known, 30)
    yield sooner("12 ids, with the first look at them", theirs, looking, 6)


def figures(_: Requests) -> Iterator[Figure]:
    toolchain = find_toolchain("pinned")
    toolchain.install()
    with tempfile.TemporaryDirectory() as scratch:
        peer = Peer(Path(scratch), toolchain)
        for bench in ("loops", "sizes"):  # Both tools build before any clock starts.
            peer.criterion(bench, "--list")
            peer.ours(bench)
        yield from figures_of_sizes(peer)
        yield from figures_of_loops(peer)


if __name__ == "__main__":
    sys.exit(report(figures))
