"""Measures the Python worker and the comparing reports against their targets.

    ./bench run cpu/cpu_ops && .venv/bin/python benchmarks/references.py

Run it on a quiet machine.
Each PyTorch figure alternates one round of the harness with a process that has none of its code
(plain_torch.py), on the same CPU and inputs. That loop keeps its outputs, with the garbage
collector off, as ours does. torch.utils.benchmark also times the free.
"""

import json
import runpy
import subprocess
import sys
import tempfile
import timeit
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from figures import RUN, Figure, agreement, report, seconds

from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.catalog.operations import operations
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
from tenferro_bench.model.places import BUNDLED
from tenferro_bench.model.task import Effort, Input, Lane, Subject, Task, Timing, Workload
from tenferro_bench.selection.requests import Requests

PROCESS_PAIRS, TURNS = 15, 12
CASES = [
    *(("matmul", n) for n in (2, 16, 64, 256)),
    *(("add", n) for n in (16, 256)),
    *(("solve", 16), ("qr", 32), ("svd", 8), ("svd", 256)),
]


def task_of(op: str, n: int) -> Task:
    operation = operations()[op]
    inputs = (Input(shape=(n, n), kind="well_conditioned"),) * (operation.inputs or 0)
    return Task(
        workload=Workload(op=op, inputs=inputs),
        family=operation.family,
        reference=operation.reference,
        timing=Timing(),
        effort=Effort(rounds=1, warmups=3, samples=3),
    )


def turns(launch: Launch, folder: Path) -> Iterator[tuple[str, float, float]]:
    """Two processes take turns. Gives each turn's case, and our ratios to their two times."""
    script = Path(__file__).with_name("plain_torch.py")
    with system.confined_to(launch.cpus):
        theirs = subprocess.Popen(
            [launch.command[0], script],
            env=launch.variables(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
    with theirs, tempfile.TemporaryFile("a+b", buffering=0) as log:
        assert theirs.stdin and theirs.stdout
        worker, scratch = Worker(launch, log), Scratch(folder)
        core = Core(Probe(this_host(), launch.cpus), wait_s=0)  # The plain loop does not wait.
        for op, n in CASES:
            task = task_of(op, n)
            key = Lane(subject=Subject(core=""), host="", threads=1).row_key(task)
            for _ in range(TURNS):
                pending = PendingRow(key, task, scratch)
                take_round([Member(worker, pending)], 0, core)
                row, paths = pending.result(), list(map(str, scratch.inputs(task)))
                print(json.dumps([op, paths, row.calls, row.hold]), file=theirs.stdin, flush=True)
                plain_ns, timer_ns = map(float, theirs.stdout.readline().split())
                ours = summarise_row(row)
                assert ours
                yield f"{op} {n}×{n}", ours.median_ns / plain_ns, ours.median_ns / timer_ns
        worker.stop()


def pytorch_figures(launch: Launch, folder: Path) -> Iterator[Figure]:
    plain, timer = defaultdict(list), defaultdict(list)
    for _ in range(PROCESS_PAIRS):
        for case, over_plain, over_timer in turns(launch, folder):
            plain[case].append(over_plain)
            timer[case].append(over_timer)
    for case in plain:
        yield agreement(f"PyTorch {case}, over a plain loop", plain[case], 0.05)
    for case in timer:
        yield agreement(f"PyTorch {case}, over torch.utils.benchmark", timer[case], 0.2)


def loop_figure() -> Figure:
    def nothing() -> None:
        pass

    case = runpy.run_path(str(BUNDLED / "workflow/workers/python/clock.py"))["Case"](nothing, [])
    calls = 100_000
    pairs = [
        (*case.time(calls, 1024), timeit.timeit(nothing, number=calls) * 1e9) for _ in range(99)
    ]
    ratio = median(ours / theirs for ours, theirs in pairs)
    value = f"{ratio:.2f} ({median(ours for ours, _ in pairs) / calls:.0f} ns)"
    return Figure("The Python loop, over timeit", value, "at most 1.5", ratio <= 1.5)


def reporting_seconds(folder: Path, cases: int) -> float:
    """Of `aggregate` and `render`, for `cases` real rows on each of two backends."""
    suite = folder / "config/suites/cpu/many.yaml"
    suite.parent.mkdir(parents=True)
    product = {
        "id": "add_${n}",
        "for": {"n": list(range(1, cases + 1))},
        "op": "add",
        "inputs": [{"shape": ["$n"]}] * 2,
    }
    sections = {"all": {"title": "All", "columns": ["case", "backends"]}}
    backends = ["tenferro-eager", "pytorch-cpu"]
    suite.write_text(json.dumps({"backends": backends, "sections": sections, "cases": [product]}))
    seconds([*RUN, "cpu/many", "--threads", "1", "--effort", "scan"], folder)
    job = [sys.executable, "-m", "tenferro_bench.workflow.jobs"]
    (spec,) = folder.glob("work/aggregate/**/*.spec")
    (rendering,) = folder.glob("work/render/**/*.spec")
    rows = sorted(folder.glob("work/measure/**/*.json"), reverse=True)
    return median(
        seconds([*job, "aggregate", "log", "manifest.json", spec, *rows], folder)
        + seconds([*job, "render", "log", "again.md", rendering, "manifest.json"], folder)
        for _ in range(3)
    )


def figures(requests: Requests) -> Iterator[Figure]:
    backends = {each.name: each for each in requests.request("local", "cpu/cpu_ops").backends}
    needed = [*(each.environment.installed for each in backends.values() if each.environment)]
    if not all(needed) or not all(each.recipe.built for each in backends.values() if each.recipe):
        sys.exit("Set the backends up first: ./bench run cpu/cpu_ops")
    mask = requests.host.cpu_mask
    launch = Launch(backends["pytorch-cpu"].command, 1, mask and mask[:1], env={}, timeout_s=60)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lock = locks.hold_host()
        yield loop_figure()
        yield from pytorch_figures(launch, scratch / "inputs")
        lock.release()

        total = seconds([*RUN, "cpu/cpu_ops", "--threads", "1"], scratch)
        name = "cpu_ops: quick, four backends, one thread"
        yield Figure(name, f"{total:.0f} s", "under 180 s", total < 180)

        few, many = (reporting_seconds(scratch / str(cases), cases) for cases in (100, 1000))
        value = f"{many / few:.1f} ({few:.1f} s, {many:.1f} s)"
        name = "Aggregating and rendering 1000 cases, over 100"
        yield Figure(name, value, "at most 11", many <= 11 * few)


if __name__ == "__main__":
    sys.exit(report(figures))
