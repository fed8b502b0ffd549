"""Keeps published times from being replaced by rows that say nothing about a library."""

from collections.abc import Sequence

from ..model.base import Stop, UserError
from ..model.manifest import Entry
from ..model.reports import Report
from ..model.run import HUNG, NO_ADAPTER_FITS, Run
from .comparisons import comparison_of
from .manifests import entries_of, read_comparison_manifest, read_manifest


def refuse_a_slip(report: Report, entries: Sequence[Entry]) -> None:
    """`entries` are about to take the place of the report's. A comparison gives both sides'."""
    if report.hidden_folder or not report.manifest.exists():
        return
    try:
        published = _entries(report)
    except UserError:  # A report that is damaged has no times to lose.
        return
    at_any = {(each.case.id, each.backend): each for each in published if each.row.timed}
    exact = {(each.case.id, each.backend, each.threads): each for each in published}
    for new in (each for each in entries if each.row.status != "ok"):
        name = new.case.id, new.backend
        if not ((old := exact.get((*name, new.threads), at_any.get(name))) and old.row.timed):
            continue
        stays = f"{report.page} stays as it is"
        cause = f"{new.case.id} on {new.backend} is {new.row.status}: {new.row.reason}"
        anyway = "To publish that row with no time, delete the report's files first"
        never_started = not (new.run.worker or new.run.build)
        setting = _changed_setting(old, new)
        if setting:
            raise UserError(f"{stays}, because {setting} is not as it was, and {cause}\n{anyway}")
        if new.row.status == "unavailable" or never_started or NO_ADAPTER_FITS in cause:
            raise Stop(f"{stays}, because {cause}\n{anyway}")


def _entries(report: Report) -> list[Entry]:
    if report.kind != "compare":
        return entries_of(read_manifest(report.manifest))
    return comparison_of(read_comparison_manifest(report.manifest)).sides


def _changed_setting(timed: Entry, failed: Entry) -> str | None:
    """The setting that may be to blame. If a worker of a new version started, its library is."""
    old, new = timed.run, failed.run
    if failed.row.status == "unavailable":
        return None
    if HUNG in failed.row.reason and (new.timeout_s or 0) < (old.timeout_s or 0):
        return "timeout_s"
    if timed.row.task.route != failed.row.task.route and failed.row.status == "unsupported":
        return "its route"
    if new.worker and (_version(old) != _version(new) or failed.row.status == "unsupported"):
        return None
    changed = {
        "env": old.own_variables() != new.own_variables(),
        "its command": old.command != new.command and not new.worker,
    }
    if old.build and new.build and not new.worker:
        is_the_same = _version(old) == _version(new)
        changed |= {
            "rust.flags": old.build.flags != new.build.flags,
            "features": old.build.features != new.build.features,
            "the way that this source is built": is_the_same and not new.build.lock,
        }
    return next((name for name, differs in changed.items() if differs), None)


def _version(run: Run) -> object:
    if run.build:
        return run.build.source.release or run.build.source.commit
    return run.worker and (run.worker.version, run.worker.build)
