"""How `site` copes with a large store: `python benchmarks/site.py`.

The store is made up, in a temporary folder. Each machine has 1,000 cases at two thread counts,
on two other libraries and on 48 commits of tenferro: with two machines, 200 runs of 1,000 rows.
"""

import contextlib
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from figures import BENCH, Figure, report, watched

from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.listing import Labels, Listing
from tenferro_bench.model.manifest import LaneRows, Manifest, ReportSpec
from tenferro_bench.model.places import RESULT, write_atomically
from tenferro_bench.model.run import Build, Host, Peaks, Round, Row, RowRef, Run, Source, timestamp
from tenferro_bench.model.task import Input, Lane, Subject, Task, Timing, Workload
from tenferro_bench.selection.requests import Requests
from tenferro_bench.store.runs import write_run

MACHINES, THREADS, LIBRARIES, COMMITS = ("one", "two"), (1, 4), ("pytorch-cpu", "jax-cpu"), 48
OPERATIONS, SIZES, SUITE = 100, 10, "cpu/large"

_STOPWATCH = """<script>
onload = () => { document.body.offsetHeight; document.title = performance.now(); };
</script>"""


def cases() -> Iterator[tuple[Listing, Task]]:
    for operation, power in product(range(OPERATIONS), range(SIZES)):
        name, length = f"op{operation}", 4**power
        labels = Labels(operation=name, dtype="f64", shape=str(length), layout="")
        task = Task(
            workload=Workload(op=name, inputs=(Input(shape=(length,)),) * 2),
            family=f"family{operation % 10}",
            reference="",
            timing=Timing(),
            effort=EFFORTS["standard"],
        )
        yield Listing(id=f"{name}_{length}", section="all", route=None, labels=labels), task


def store_run(run: Run, tasks: dict[str, Task], slowed: int) -> LaneRows:
    """The first `slowed` cases take half as long again, which gives the histories their steps."""
    subject = Subject(core=fingerprint(run.backend, run.build))
    lane = Lane(subject=subject, host=run.host.key, threads=run.threads)
    rng = random.Random(lane.id)

    def row(index: int, task: Task) -> Row:
        ns = 100 * (1000 + task.workload.inputs[0].bytes) * (1.5 if index < slowed else 1)
        batches = [tuple(round(ns * rng.uniform(1, 1.05)) for _ in range(3)) for _ in range(5)]
        rounds = tuple(
            Round(
                batch_ns=each,
                wall_ns=1,
                cpu_ns=1,
                page_faults=0,
                threads=1,
                thread_masks=((0,),),
                probes_ns=((1000, 1000),) * 3,
            )
            for each in batches
        )
        return Row(
            key=lane.row_key(task),
            task=task,
            status="ok",
            calls=100,
            rounds=rounds,
            best_probe_ns=1000,
        )

    stored = write_run(run, lane, [row(*each) for each in enumerate(tasks.values())])
    refs = (RowRef(run=stored.name, row=key) for key in stored.rows)
    return LaneRows(
        backend=run.backend, threads=run.threads, rows=dict(zip(tasks, refs, strict=True))
    )


def store_machine(profile: str, host: Host) -> None:
    listings = dict(cases())
    tasks = {listing.id: task for listing, task in listings.items()}
    lanes = {}
    for threads, (age, backend) in product(
        THREADS, enumerate([*LIBRARIES, *["tenferro"] * COMMITS])
    ):
        source = Source(origin="../tenferro-rs", commit=fingerprint(age))
        build = Build(key="", source=source, features=("native",), optimised=True)
        run = Run(
            format=1,
            timestamp=timestamp(),
            harness="",
            profile=profile,
            suite=SUITE,
            backend=backend,
            threads=threads,
            host=host.model_copy(update={"key": profile}),
            pinned_to=None,
            build=None if backend in LIBRARIES else build,
            peaks=Peaks(flops_per_ns=50, bytes_per_ns={1 << 14: 100, 1 << 27: 10}),
        )
        lanes[backend, threads] = store_run(run, tasks, slowed=10 * age)
    path = RESULT / profile / f"{SUITE}.json"
    spec = ReportSpec(
        path=str(path.with_suffix(".md")),
        profile=profile,
        suite=SUITE,
        title=SUITE,
        about="",
        sections={},
        routes={},
        cases=tuple(listings),
    )
    manifest = Manifest(format=1, outline=spec, lanes=tuple(lanes.values()))
    write_atomically(path, manifest.model_dump_json())


def opening(page: Path) -> Figure:
    """From the start of the navigation until the page is laid out, in a new browser."""
    name, target = "Opening the first page", "under 1 s"
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        return Figure(name, "Chromium is not installed", target, False)
    page.write_text(page.read_text("utf-8") + _STOPWATCH, "utf-8")
    flags = ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    command = [chromium, *flags, f"--user-data-dir={page.parent}/profile", page.as_uri()]
    dom = subprocess.run(command, check=True, capture_output=True).stdout
    open_s = float(re.findall(b"<title>(.*?)</title>", dom)[0]) / 1e3
    return Figure(name, f"{open_s:.2f} s", target, open_s < 1)


def figures(requests: Requests) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with contextlib.chdir(folder):
            for profile in MACHINES:
                store_machine(profile, requests.host)
        wall_s, peak_bytes = watched([*BENCH, "site"], folder)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs = len(list(folder.glob("data/results/*/*/*/*/run.yaml")))
        name = f"Building the site of {runs} runs of {OPERATIONS * SIZES:,} rows"
        spent = f"{wall_s:.0f} s, with {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
        yield Figure(name, spent, "under 60 s", wall_s < 60)
        yield Figure(
            "Its peak memory", f"{peak_bytes / 1e6:.0f} MB", "under 1 GB", peak_bytes < 1e9
        )
        yield opening(folder / "site/index.html")


if __name__ == "__main__":
    sys.exit(report(figures))
