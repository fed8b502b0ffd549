"""Tells the user how each report came out."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ... import console
from ...analysis.outcome import outcome_of
from ...model.base import ExitStatus, gravest
from ...model.gate import Gate
from ...model.reports import Report
from ...model.text import one_line
from ...store import manifests
from ...store.runs import listing_of
from ..views.conditions import disturbance
from ..views.table import Table

if TYPE_CHECKING:
    from ..views.comparison import ComparisonView
    from ..views.explanation import ExplanationView

_MOST_LISTED = 5
_LONGEST_REASON = 300


def announce(
    reports: Iterable[Report],
    *,
    whole: bool = False,
    only_problems: bool = False,
    with_trials: bool = False,
    strict: bool = False,
    gate: Gate | None = None,
) -> ExitStatus:
    """Says how each report came out, and returns what that means for the command.

    With `whole`, it also shows their largest gaps or changes. With `with_trials`, it says what
    makes each suite's report a trial.
    """
    statuses = set()
    for report in (report for report in reports if ".json" in report.suffixes):
        if report.kind == "explain":
            statuses.add(_of_explanation(view_of(report), whole))
        elif report.kind == "compare":
            view = view_of(report)
            cases = [entry.question.case for entry in view.comparison.entries]
            if gate and (unmatched := ", ".join(gate.unmatched(cases))):
                console.say(one_line(f"warning: in the gate, no row here matches {unmatched}"))
            statuses.add(_of_comparison(report, view, strict, only_problems, whole))
        else:
            statuses.add(_of_suite(report, only_problems, whole))
            if with_trials and (trial := manifests.read_manifest(report.manifest).spec.trial):
                console.say(one_line(f"  {report.page} is a trial: {'; '.join(trial)}."))
    return gravest(statuses)


def view_of(report: Report) -> "ComparisonView":
    from ..views.comparison import ComparisonView  # pandas and SciPy would slow every dry run.

    return ComparisonView.read(report.manifest)


def announce_gaps(profile: str) -> ExitStatus:
    """A gap is no fault. A row that had no time when it was measured again is one."""
    from ...ranking.view import GapsView, table_of

    view = GapsView.read(profile)
    for regime, items in view.top.items():
        console.say(f"{regime.capitalize()}{'' if items else ': no item'}", "bold")
        _show([table_of(items[:_MOST_LISTED], short=True)] if items else [])
    again = (item.found.row for items in view.top.values() for item in items)
    faults = [
        f"{listing_of(side).id} {side.status}: {side.reason[:_LONGEST_REASON]}"
        for row in filter(None, again)
        for side in row.rows
        if not side.settled
    ]
    status = ExitStatus.NEGATIVE if faults else ExitStatus.OK
    _say_tally(view.facts[-1], status, faults, Report.of_gaps(profile))
    return status


def _of_suite(report: Report, only_problems: bool, whole: bool) -> ExitStatus:
    manifest = manifests.read_manifest(report.manifest)
    entries, floors = manifests.entries_and_floors(manifest)
    outcome = outcome_of(entries, manifest.spec)
    faults = [
        f"{e.case.id} ({e.backend}, t{e.threads}) {e.row.status}: {e.row.reason[:_LONGEST_REASON]}"
        for e in outcome.problems
    ]
    status = ExitStatus.NEGATIVE if faults else ExitStatus.OK
    tally = ". ".join(filter(None, [outcome.tally(), disturbance(entries)]))
    if status or not only_problems:
        _say_tally(f"{manifest.spec.suite}: {tally}", status, faults, report)
    if whole and report.kind == "suite":
        from ..views.suite import SuiteView

        _show(SuiteView(manifest.spec, entries, floors).in_short)
    return status


def _of_comparison(
    report: Report, view: "ComparisonView", strict: bool, only_problems: bool, whole: bool
) -> ExitStatus:
    found, status = view.conclusion, view.conclusion.status(strict=strict)
    if only_problems and not status:
        return status
    untimed = found.newly_failing + found.not_judged if found.tested else found.findings
    faults = [
        f"{each.entry.describe()} {each.reason[:_LONGEST_REASON] or each.verdict}"
        for each in untimed
    ]
    _say_tally(f"{' to '.join(view.spec.sides)}: {found.tally()}", status, faults, report)
    if whole or only_problems:
        _show(view.changes(_MOST_LISTED))
        for explained in view.explanations:
            _show_causes(explained, _MOST_LISTED)
        for sentence in (*view.gate, *view.warnings):
            console.say(one_line(f"{sentence.removesuffix('.')}."))
    return status


def _of_explanation(view: "ComparisonView", whole: bool) -> ExitStatus:
    if view.explanations:
        explained = view.explanations[0]
        _show_causes(explained, 2 * _MOST_LISTED)
        if whole and explained.found.commands:
            order = ", first the baseline and then the candidate"
            console.say(f"With no harness{order if explained.found.only is None else ''}:")
            console.say("\n".join(explained.found.commands))
        return ExitStatus.UNFINISHED if explained.found.problem else ExitStatus.OK
    untimed = view.conclusion.findings[0]
    reason = untimed.reason[:_LONGEST_REASON] or untimed.verdict
    console.error(one_line(f"{untimed.entry.describe()} has no times to explain: {reason}"))
    return view.conclusion.status()


def _show_causes(explained: "ExplanationView", most: int) -> None:
    console.say(one_line(explained.headline), "bold")
    _show([explained.table(most)])
    for sentence in explained.sentences:
        console.say(one_line(f"{sentence}."))


def _show(tables: Sequence[Table]) -> None:
    for table in (each for each in tables if each.rows):
        rows = [[one_line(cell.in_words) for cell in row] for row in table.rows]
        headings = [one_line(each.text) for each in table.headings]
        console.table(headings, rows, [each.numeric for each in table.headings])
    if any(table.rows for table in tables):
        console.say("")


def _say_tally(tally: str, status: ExitStatus, faults: Sequence[str], report: Report) -> None:
    console.say(one_line(tally), "bold red" if status else "bold green")
    for fault in faults[:_MOST_LISTED]:
        console.say(one_line(f"  {fault}"))
    if len(faults) > _MOST_LISTED:
        console.say(f"  and {len(faults) - _MOST_LISTED} more; see {report.page}")
