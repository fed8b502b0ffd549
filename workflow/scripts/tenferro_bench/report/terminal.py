"""Tells the user how each report came out."""

from collections.abc import Iterable
from pathlib import Path

from .. import console
from ..analysis.outcome import outcome_of
from ..model.base import ExitStatus
from ..model.manifest import Entry
from ..model.reports import Report
from ..store import manifests
from ..store.comparisons import comparison_of
from ..views.conditions import disturbance
from ..views.text import change, one_line

_MOST_LISTED = 5
_LONGEST_REASON = 300


def announce(
    reports: Iterable[Report], *, only_problems: bool = False, strict: bool = False
) -> ExitStatus:
    """Says how each report came out, and returns what that means for the command."""
    statuses = set()
    for report in (report for report in reports if ".json" in report.suffixes):
        if report.kind == "compare":
            status, tally, faults = _of_comparison(report.manifest, strict)
        else:
            status, tally, faults = _of_suite(report.manifest)
        statuses.add(status)
        if status or not only_problems:
            console.say(tally)
        for fault in faults[:_MOST_LISTED]:
            console.say(one_line(f"  {fault}"))
        if len(faults) > _MOST_LISTED:
            console.say(f"  and {len(faults) - _MOST_LISTED} more; see {report.page}")
    # A result counts before the lack of one.
    return min(statuses - {ExitStatus.OK}, default=ExitStatus.OK)


def _of_suite(path: Path) -> tuple[ExitStatus, str, list[str]]:
    manifest = manifests.read_manifest(path)
    outcome = outcome_of(entries := manifests.entries_of(manifest), manifest.spec)
    faults = [
        f"{_name(entry)} {entry.row.status}: {entry.row.reason[:_LONGEST_REASON]}"
        for entry in outcome.problems
    ]
    status = ExitStatus.NEGATIVE if faults else ExitStatus.OK
    tally = ". ".join(filter(None, [outcome.tally(), disturbance(entries)]))
    return status, f"{manifest.spec.suite}: {tally}", faults


def _of_comparison(path: Path, strict: bool) -> tuple[ExitStatus, str, list[str]]:
    from ..analysis.findings import conclude  # SciPy would slow every dry run.
    from ..views import caveats

    manifest = manifests.read_comparison_manifest(path)
    found = conclude(comparison := comparison_of(manifest))
    untimed = found.newly_failing + found.blocked if found.tested else found.findings
    timed = found.of("slower") + (found.of("inconclusive") if strict else [])
    faults = [f"{each.entry.describe()} {each.reason[:_LONGEST_REASON]}" for each in untimed]
    for each in timed:
        remark = f", {words}" if (words := caveats.of_finding(each)) else ""
        faults.append(f"{each.entry.describe()} {each.verdict}: {change(each.ratio)}{remark}")
    tally = found.tally() + (f". {caveats.OUT_OF_TIME}." if comparison.run.out_of_time else "")
    sides = " to ".join(manifest.spec.sides)
    return found.status(strict=strict), f"{sides}: {tally}", faults


def _name(entry: Entry) -> str:
    return f"{entry.case.id} ({entry.backend}, t{entry.threads})"
