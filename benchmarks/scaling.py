"""How the harness's cost grows, and how it refuses too much: `python benchmarks/scaling.py`."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import BENCH, RUN, Figure, report, watched

from tenferro_bench.model.places import BUNDLED, RUNS
from tenferro_bench.selection.requests import Requests

Cost = tuple[float, int]
"""Seconds, and bytes at the peak."""
_MEASURE = [*RUN, "suite.yaml", "--config-file", "workers.yaml", "--threads", "1", "--wait", "0"]
_SCAN = [*_MEASURE, "--effort", "scan"]
_CASE = {"id": "add_$n", "op": "add", "inputs": [{"shape": ["$n"]}] * 2}


def set_up(folder: Path, cases: int, backends: int) -> None:
    """Its backends are copies of the manual's example worker."""
    manual = (BUNDLED / "docs/protocol.md").read_text("utf-8")
    (folder / "mine.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.S)[0], "utf-8")
    worker = {"command": [sys.executable, "mine.py"], "watch": []}
    workers = {f"w{n}": worker | {"env": {"NUMBER": n}} for n in range(backends)}
    (folder / "workers.yaml").write_text(json.dumps({"workers": workers}), "utf-8")
    suite = {"backends": ["w0"], "cases": [_CASE | {"for": {"n": [*range(1, cases + 1)]}}]}
    (folder / "suite.yaml").write_text(json.dumps(suite), "utf-8")


def with_cases(folder: Path, count: int) -> Cost:
    set_up(folder, count, 1)
    return watched(_SCAN, folder)


def with_backends(folder: Path, count: int) -> Cost:
    set_up(folder, 20, count)
    return watched(_SCAN, folder)


def with_runs(folder: Path, count: int) -> Cost:
    """All runs are of one lane, so that the harness cannot skip any by its folder's name."""
    with_cases(folder, 20)
    (run,) = (folder / RUNS).glob("*/*/*/[!.]*")
    for number in range(count - 1):
        shutil.copytree(run, run.with_name(f"20200101T{number:09}Z-{run.name.partition('-')[2]}"))
    set_up(folder, 21, 1)
    costs = watched(_SCAN, folder), watched([*BENCH, "site", "--trials"], folder)
    return sum(seconds for seconds, _ in costs), max(size for _, size in costs)


def growth(name: str, cost_of: Callable[[Path, int], Cost], count: int) -> Figure:
    costs = []
    for each in (count, 10 * count):
        with tempfile.TemporaryDirectory() as scratch:
            costs.append(cost_of(Path(scratch), each))
    time, memory = (after / before for before, after in zip(*costs, strict=True))
    value = f"{time:.1f} times the time ({costs[1][0]:.0f} s), {memory:.1f} times the memory"
    return Figure(
        f"{10 * count:,} {name}, over {count:,}", value, "at most 11", max(time, memory) <= 11
    )


def too_much() -> dict[str, str]:
    """Suites that are past a limit."""
    aliases = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    values = {name: [*range(100)] for name in "nabcd"}
    return {
        "its size": "# long\n" * 20_000_000,
        "its nesting": "[" * 100_000,
        "its aliases": f"a0: &a0 x\n{aliases}",
        "its cases": json.dumps({"backends": ["tenferro"], "cases": [_CASE | {"for": values}]}),
    }


def refusal(name: str, content: str) -> Figure:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "suite.yaml").write_text(content, "utf-8")
        wall_s, peak_bytes = watched([*RUN, "suite.yaml"], Path(scratch), status=2)
    value, met = f"{wall_s:.1f} s, {peak_bytes / 1e6:.0f} MB", wall_s < 2 and peak_bytes < 500e6
    return Figure(f"Refusing a suite for {name}", value, "2 s, 500 MB", met)


def figures(_: Requests) -> Iterator[Figure]:
    yield growth("cases", with_cases, 200)
    yield growth("backends", with_backends, 2)
    yield growth("stored runs", with_runs, 200)
    yield from (refusal(name, content) for name, content in too_much().items())


if __name__ == "__main__":
    sys.exit(report(figures))
