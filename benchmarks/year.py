"""Whether a year of nights fits: `python benchmarks/year.py`.

Each night is a copy of the published comparison of 332 rows, under sides of its own. Nearly all of
its rows changed, so it has more pairs than an ordinary night.
"""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from figures import BENCH, Figure, report, watched

from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.places import BUNDLED, RUNS, write_atomically
from tenferro_bench.model.reports import Report
from tenferro_bench.selection.requests import Requests
from tenferro_bench.store.manifests import read_comparison_manifest, text_of

NIGHTS = 365
ORIGINAL = Report("compare", "amd-cpu", "cpu/small_work", "0.7.1..0.9.0")


def store_night(night: int) -> None:
    manifest = read_comparison_manifest(BUNDLED / ORIGINAL.manifest)
    sides = fingerprint(night)[:12], fingerprint(night + 1)[:12]
    own = Report("compare", ORIGINAL.profile, ORIGINAL.name, "..".join(sides))
    day = date(2026, 1, 1) + timedelta(days=night)
    run = f"{own.profile}/compare/{own.sides}/{day:%Y%m%d}T000000000Z-{fingerprint(night)}"
    shutil.copytree(BUNDLED / RUNS / manifest.run, RUNS / run)
    spec = manifest.spec.model_copy(update={"sides": sides, "path": str(own.page)})
    write_atomically(own.manifest, text_of(manifest.model_copy(update={"spec": spec, "run": run})))
    for suffix in set(own.suffixes) - {".json"}:
        shutil.copy(BUNDLED / ORIGINAL.file(suffix), own.file(suffix))


def bytes_in(*folders: str) -> int:
    return sum(path.lstat().st_blocks * 512 for each in folders for path in Path(each).rglob("*"))


def memory_of(name: str, command: str) -> Figure:
    wall_s, peak_bytes = watched([*BENCH, command], Path())
    value = f"{peak_bytes / 1e6:.0f} MB, in {wall_s:.0f} s"
    return Figure(name, value, "under 1 GB", peak_bytes < 1e9)


def figures(_: Requests) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for night in range(NIGHTS):
            store_night(night)
        size = bytes_in("data", "result")
        yield Figure("The raw runs and reports", f"{size / 1e6:.0f} MB", "under 1 GB", size < 1e9)
        yield memory_of("`status`", "status")
        yield memory_of("`site`", "site")
        yield Figure("The site's files", f"{bytes_in('site') / 1e6:.0f} MB", "", True)


if __name__ == "__main__":
    sys.exit(report(figures))
