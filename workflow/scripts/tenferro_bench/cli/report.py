"""`report`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Exit, Option

from .. import console
from ..host import locks
from ..model.base import ExitStatus, UserError
from ..model.places import write_together
from ..model.reports import Kind, Report
from ..report.terminal import announce
from ..store.manifests import find_reports
from . import options, results
from .options import Flags

if TYPE_CHECKING:
    from ..stored_tables import TableName


@options.takes("Output")
def report(
    flags: Flags,
    suites: Annotated[
        list[str] | None, Argument(metavar="[SUITE...]", help="By default, every report.")
    ] = None,
    target: Annotated[str | None, Option(metavar="PROFILE", help="Only this profile's.")] = None,
    table: Annotated[
        Literal["measurements", "samples", "comparisons"] | None,
        Option(help="Render nothing, and write this table of all the stored runs to --csv."),
    ] = None,
) -> None:
    """Render the reports in result/ again from stored runs. Builds and measures nothing."""
    results.check_csv(flags["csv"])
    if table:
        _export(table, suites or ["all"], target, flags["csv"])
        return
    chosen = _chosen(suites or ["all"], target)
    with locks.hold_host():
        reports = list(filter(_render, chosen))
        if reports == find_reports():  # With fewer, the page would lose operations in silence.
            from ..report.summaries import write_gaps  # pandas would slow every other command.

            write_gaps(if_any=True)
    if not reports:
        raise Exit(ExitStatus.USAGE)
    # An old comparison's regression is no fault of today's, and its CSV has other columns.
    kind = min((report.kind for report in reports), key=get_args(Kind).index)
    judged = [report for report in reports if report.kind == kind]
    status = announce(judged)
    results.print_paths(judged, flags["csv"], [each for each in reports if each.kind != kind])
    raise Exit(ExitStatus.USAGE if len(reports) < len(chosen) else status)


def _export(table: "TableName", suites: list[str], target: str | None, csv: Path | None) -> None:
    from ..report.sheet import to_csv  # pandas would slow every other command.
    from ..stored_tables import load

    if not csv:
        raise UserError("--table needs --csv FILE, or --csv - for stdout")
    rows = load(table)
    if target:
        rows = rows[rows.profile == target]
    if "all" not in suites:
        rows = rows[rows.suite.isin(suites)]
    if rows.empty:
        raise UserError(f"data/results/ has no {table} of {', '.join(suites)}; `run` stores some")
    results.write_csv(csv, to_csv(rows).encode())


def _chosen(suites: list[str], target: str | None) -> list[Report]:
    found = [report for report in find_reports() if target in (None, report.profile)]
    known = {name for report in found for name in ("all", *report.suites)}
    if absent := next((suite for suite in suites if suite not in known), None):
        which = "" if absent == "all" else f" of {absent}"
        where = f" for the profile {target}" if target else ""
        raise UserError(f"result/ has no report{which}{where}; `run` makes one")
    return [report for report in found if {"all", *report.suites}.intersection(suites)]


def _render(report: Report) -> bool:
    """A damaged run costs only the reports that show it, and those stay as they are."""
    from ..report.files import files_of  # Matplotlib would slow every other command.

    try:
        files = files_of(report, report.manifest)
    except UserError as error:
        console.error(f"{error}; {report.page} is skipped")
        return False
    write_together({report.file(suffix): files[suffix] for suffix in report.suffixes})
    return True
