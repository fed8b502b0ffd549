"""Measures the harness against its targets, and exits with 1 if it misses one.

    ./bench run cpu/small_work && .venv/bin/python benchmarks/harness.py

Run it on a quiet machine. docs/performance.md explains each figure.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil
from figures import RUN, Figure, agreement, report, seconds

from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.build.builds import build
from tenferro_bench.host import locks, system
from tenferro_bench.host.identity import this_host
from tenferro_bench.measure.core import Core
from tenferro_bench.measure.pending import PendingRow
from tenferro_bench.measure.probe import Probe
from tenferro_bench.measure.process import Launch
from tenferro_bench.measure.round import Member
from tenferro_bench.measure.schedules import take_round
from tenferro_bench.measure.scratch import Scratch
from tenferro_bench.measure.worker import Worker
from tenferro_bench.model.places import BUNDLED, RUNS
from tenferro_bench.model.task import Effort, Lane, Subject, Task
from tenferro_bench.selection.requests import Requests
from tenferro_bench.store.runs import read_run

PAIRS, SUITE_RUNS, STARTS = 200, 3, 15
PLAIN_LOOPS = {
    "add_16": "add_f64_concrete_shared",
    "sum_256": "reduce_sum_f64_concrete-shared_size256_single",
    "solve_4": "solve_f64_concrete-shared_n4_single",
    "matmul_4": "einsum_f64_prepared-repeat_n4_single",
    "matmul_16": "einsum_f64_prepared-repeat_n16_single",
}
MAIN_JOB = [*RUN, "cpu/small_work"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
WORKFLOW = [*SNAKEMAKE, "result/local/cpu/small_work.md", "-s", str(BUNDLED / "Snakefile")]


def plain_ns(launch: Launch, loop: str, calls: int) -> float:
    with system.confined_to(launch.cpus):
        process = subprocess.Popen([*launch.command, loop, str(calls)], stdout=subprocess.PIPE)
    return median(map(float, process.communicate()[0].split()))


def harness_ns(launch: Launch, task: Task, core: Core) -> tuple[float, int]:
    """One round of one case, just as a job makes it. Also returns the calls of its batches."""
    key = Lane(subject=Subject(core=""), host="", threads=1).row_key(task)
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryFile("a+b", buffering=0) as log,
    ):
        member = Member(Worker(launch, log), PendingRow(key, task, Scratch(Path(scratch))))
        with system.confined_to(launch.cpus):
            take_round([member], 0, core)
        member.worker.stop()
    row = member.row.result()
    summary = summarise_row(row)
    assert summary, row.reason
    return summary.median_ns, row.calls


def clock_figures(launch: Launch, tasks: dict[str, Task]) -> Iterator[Figure]:
    loop_ns = median(plain_ns(launch, "empty", 10_000_000) for _ in range(15))
    yield Figure("The Rust loop, a call", f"{loop_ns:.2f} ns", "under 2 ns", loop_ns < 2)
    core = Core(Probe(this_host(), launch.cpus), wait_s=0)  # The plain loop does not wait either.
    for loop, case in PLAIN_LOOPS.items():
        ratios = []
        for _ in range(PAIRS):
            ours, calls = harness_ns(launch, tasks[case], core)
            ratios.append(ours / plain_ns(launch, loop, calls))
        yield agreement(f"Harness over plain loop, `{case}`", ratios, 0.03)


def suite_figures(scratch: Path) -> Iterator[Figure]:
    totals, own = [], []
    for index in range(SUITE_RUNS):
        (folder := scratch / f"suite{index}").mkdir()
        totals.append(seconds(MAIN_JOB, folder))
        runs = [read_run(str(path), folder / RUNS) for path in (folder / RUNS).glob("*/*/*/*Z-*")]
        assert len(runs) == 2, "this needs two usable CPUs"
        own.append(totals[-1] - sum(row.timed_ns for r in runs for row in r.rows.values()) / 1e9)
    for name, times, limit in (("The whole suite", totals, 60), ("The harness's share", own, 20)):
        value = f"{median(times):.1f} s ({min(times):.1f}–{max(times):.1f})"
        yield Figure(name, value, f"under {limit} s", median(times) < limit)


def start_figures(scratch: Path) -> Iterator[Figure]:
    done, empty, tiny = scratch / "suite0", scratch / "empty", scratch / "tiny"
    empty.mkdir()
    tiny.mkdir()
    (tiny / "Snakefile").write_text('rule one:\n    output: "out"\n    shell: "touch {output}"\n')
    commands = {
        "`snakemake`, nothing to do": ([*WORKFLOW, "-j1"], done),
        "`snakemake -n`, everything to do": ([*WORKFLOW, "-n"], empty),
        "`run`, nothing to do": (MAIN_JOB, done),
        "`run -n`, everything to do": ([*MAIN_JOB, "-n"], empty),
    }
    for name, (command, folder) in commands.items():
        pairs = [
            (seconds(command, folder), seconds([*SNAKEMAKE, "-n"], tiny)) for _ in range(STARTS)
        ]
        ratio = median(ours / base for ours, base in pairs)
        value = f"{ratio:.2f} ({median(ours for ours, _ in pairs):.2f} s)"
        yield Figure(f"{name}, over a one-rule dry run", value, "at most 1.5", ratio <= 1.5)


def memory_figure(scratch: Path) -> Figure:
    """In a run of its own, since watching would disturb the timed ones."""
    (folder := scratch / "memory").mkdir()
    parent = psutil.Popen(
        MAIN_JOB, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = 0
    while parent.poll() is None:
        with contextlib.suppress(psutil.Error):
            ours = [p for p in [parent, *parent.children()] if p.name().startswith("python")]
            peak = max(peak, sum(process.memory_info().rss for process in ours))
        time.sleep(0.02)
    assert parent.returncode == 0
    name = "Peak memory, the command and its job together"
    return Figure(name, f"{peak / 1e6:.0f} MB", "under 300 MB", peak < 300e6)


def figures(requests: Requests) -> Iterator[Figure]:
    request = requests.request("local", "cpu/small_work")
    recipe, mask = request.backends[0].recipe, requests.host.cpu_mask
    if not (recipe and recipe.built):
        sys.exit("Build the worker first: ./bench run cpu/small_work")
    one_round = Effort(rounds=1, warmups=3, samples=3)
    lock = locks.hold_host()
    with_loops = recipe.with_features(*recipe.features, "_plain")
    with tempfile.TemporaryFile("a+b", buffering=0) as log:
        build(with_loops, log)
    launch = Launch((str(with_loops.worker),), 1, mask and mask[:1], env={}, timeout_s=60)
    yield from clock_figures(launch, {c.listing.id: c.task(one_round) for c in request.cases})
    lock.release()
    with tempfile.TemporaryDirectory() as scratch:
        yield from suite_figures(Path(scratch))
        yield from start_figures(Path(scratch))
        yield memory_figure(Path(scratch))


if __name__ == "__main__":
    sys.exit(report(figures))
