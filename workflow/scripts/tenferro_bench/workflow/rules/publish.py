"""Rule `publish`: copies a rendered report into result/, and lets git see its runs."""

import os
import time
from pathlib import Path

from ...model.base import UserError
from ...model.fingerprint import fingerprint
from ...model.places import DRAFT, STATE, is_ours, write_atomically, write_together
from ...model.reports import Report
from ...model.run import Host
from ...store import ignores
from ...store.comparisons import read_pairs
from ...store.manifests import runs_behind
from ...store.runs import read_run


def run(_: Path, page: Path, rendered: Path, *__: Path) -> None:
    report = Report.at(page)
    ignores.hide_private(report)
    # Git would see what a killed job left.
    for abandoned in filter(is_ours, page.parent.glob(f"{DRAFT}*")):
        abandoned.unlink()
    write_together({report.file(s): rendered.with_suffix(s).read_bytes() for s in report.suffixes})
    ignores.show_published_runs()


def is_published(rendered: Path, report: Report) -> bool:
    try:
        return all(
            rendered.with_suffix(suffix).read_bytes() == report.file(suffix).read_bytes()
            for suffix in report.suffixes
        )
    except FileNotFoundError:
        return False


def mark_outdated(*files: Path) -> Path:
    """An input that is newer than a report's files, the last of which is its page.

    While a report exists, Snakemake does not look for the missing files behind it.
    """
    # Snakemake lists some folders only once, so each mark has a folder of its own.
    mark = STATE / "outdated" / fingerprint(str(files[-1])) / files[-1].name
    write_atomically(mark, f"{time.time_ns()}\n")
    earlier = mark.stat().st_mtime - 1
    for path in files:
        if path.exists() and path.stat().st_mtime > earlier:
            os.utime(path, (earlier, earlier))
    return mark


def other_hardware(report: Report, host: Host) -> str | None:
    """A warning, if a published report is about to show another kind of machine."""
    if report.hidden_folder or ".json" not in report.suffixes or not report.manifest.exists():
        return None
    try:
        name = runs_behind(report)[0]
        paired = name.split("/")[1] == "compare"
        old = (read_pairs(name).run.runs[0] if paired else read_run(name).run).host
    except (UserError, IndexError):
        return None
    was, will_be = (
        f"{each.cpu}, {each.arch}, with {each.logical_cpus} CPUs" for each in (old, host)
    )
    if was == will_be:
        return None
    return (
        f"warning: {report.page} was measured on {was}. This run replaces it with one on {will_be}."
    )
