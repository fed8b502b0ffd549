"""Keeps published times from being replaced by rows that say nothing about a library."""

from collections.abc import Sequence

from ..model.base import Stop, UserError
from ..model.manifest import Entry
from ..model.reports import Report
from ..model.run import HUNG, Run
from .comparisons import comparison_of
from .manifests import entries_of, read_comparison_manifest, read_manifest


def refuse_a_slip(report: Report, entries: Sequence[Entry]) -> None:
    """`entries` are about to take the place of the report's. A comparison gives both sides'."""
    if report.hidden_folder or not report.manifest.exists():
        return
    try:
        published = {
            (each.case.id, each.backend): each for each in _entries(report) if each.row.timed
        }
    except UserError:  # A report that is damaged has no times to lose.
        return
    for new in (each for each in entries if not each.row.settled):
        if not (old := published.get((new.case.id, new.backend))):
            continue
        stays = f"{report.page} stays as it is"
        cause = f"{new.case.id} on {new.backend} is {new.row.status}: {new.row.reason}"
        anyway = "To publish that row with no time, delete the report's files first"
        if new.row.status == "unavailable":
            raise Stop(f"{stays}, because {cause}\n{anyway}")
        if setting := _changed_setting(old.run, new):
            raise UserError(f"{stays}, because {setting} is not as it was, and {cause}\n{anyway}")


def _entries(report: Report) -> list[Entry]:
    if report.kind != "compare":
        return entries_of(read_manifest(report.manifest))
    return comparison_of(read_comparison_manifest(report.manifest)).sides


def _changed_setting(old: Run, failed: Entry) -> str | None:
    """The setting that may be to blame. Once a worker has started, its library is."""
    new = failed.run
    if HUNG in failed.row.reason and (new.timeout_s or 0) < (old.timeout_s or 0):
        return "timeout_s"
    if new.worker:
        return None
    changed = {
        "env": old.own_variables() != new.own_variables(),
        "its command": old.command != new.command,
    }
    if old.build and new.build:
        sources = (each.source.release or each.source.commit for each in (old.build, new.build))
        changed |= {
            "rust.flags": old.build.flags != new.build.flags,
            "features": old.build.features != new.build.features,
            "the way that this source is built": len(set(sources)) == 1 and not new.build.lock,
        }
    return next((name for name, differs in changed.items() if differs), None)
