"""`report` and `site`, which build and measure nothing."""

import gc
from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument

from .. import console
from ..host import locks
from ..model.base import ExitStatus, UserError
from ..model.places import SITE, as_typed, write_together
from ..model.reports import Kind, Report
from ..model.text import counted, one_line
from ..pages.reports.terminal import announce
from ..store import archives
from ..store.manifests import find_reports
from .answer import Answer
from .flags import Command, Output, Text, switch, value
from .results import csv_of, write_csv


class Render(Output, Command):
    """Render the reports in result/ again from stored runs. Builds and measures nothing."""

    uses_the_cache = False
    suites: Annotated[
        list[str] | None,
        Argument(metavar="[SUITE...]", help="Or a kit's results. By default, every report."),
    ] = None
    target: Annotated[Text, value("Only this profile's.", "PROFILE")] = None
    table: Annotated[
        Literal["measurements", "published", "samples", "comparisons"] | None,
        value("Render nothing, and write this table of the stored runs to --csv."),
    ] = None

    def execute(self) -> Answer:
        from ..pages.reports.summaries import write_gaps  # pandas would slow every other command.

        words = self.suites or []
        suites = [word for word in words if not word.endswith(archives.SUFFIX)] or ["all"]
        brought, left = _bring([as_typed(w) for w in words if w.endswith(archives.SUFFIX)])
        if self.table:
            return self._export(self.table, suites)
        chosen = _chosen(brought or find_reports(), suites, self.target)
        with locks.hold_host():
            reports = list(filter(_render, chosen))
            if reports == find_reports():  # With fewer, the page would lose operations in silence.
                write_gaps(with_profiles=True)
        if not reports:
            return Answer(ExitStatus.USAGE)
        # An old comparison's regression is no fault of today's, and its CSV has other columns.
        kind = min((report.kind for report in reports), key=get_args(Kind).index)
        judged = [report for report in reports if report.kind == kind]
        status = announce(judged, with_trials=bool(brought))
        for page, cases in left.items():
            if cases and {"all", Report.at(page).name}.intersection(suites):
                console.say(
                    one_line(f"The budget ended with {counted(cases, 'case')} of {page} to go.")
                )
                status = status or ExitStatus.UNFINISHED
        paths = [each.page for each in sorted(reports, key=lambda each: each.kind == kind)]
        return Answer(ExitStatus.USAGE if len(reports) < len(chosen) else status, paths, judged)

    def _export(self, table: str, suites: list[str]) -> Answer:
        from ..pages.reports.sheet import to_csv
        from ..pages.tables import load

        if not (csv := csv_of(self)):
            raise UserError("--table needs --csv FILE, or --csv - for stdout")
        rows = load(table)
        if self.target:
            rows = rows[rows.profile == self.target]
        if "all" not in suites:
            rows = rows[rows.suite.isin(suites)]
        if rows.empty:
            raise UserError(
                f"data/results/ has no {table} of {', '.join(suites)}; `run` stores some"
            )
        write_csv(csv, to_csv(rows).encode())
        return Answer()


class Site(Command):
    """Write the stored results as a static HTML site. Builds and measures nothing."""

    uses_the_cache = False
    folder: Annotated[
        Path | None, Argument(help="A new folder, or an earlier site. By default, site.")
    ] = None
    trials: Annotated[
        bool, switch("--trials", "Also show trials, which may hold private cases.")
    ] = False

    def execute(self) -> Answer:
        from ..pages.site.build import build

        folder = as_typed(self.folder) if self.folder else SITE.parent
        gc.disable()  # The history is millions of objects, and none is garbage.
        try:
            with locks.hold_host():
                skipped = build(folder, trials=self.trials)
        finally:
            gc.enable()
        for problem in skipped:
            console.say(one_line(f"warning: {problem}; it is skipped"))
        return Answer(paths=[folder / SITE.name])


def _bring(results: list[Path]) -> tuple[list[Report], dict[str, int]]:
    """Adds kits' results to this folder's. Returns their reports, and the cases left by page."""
    reports, left = list[Report](), dict[str, int]()
    for archive in results:
        files, progress = archives.unpack_results(archive)
        if not (manifests := [path for path in files if path.suffix == ".json"]):
            raise UserError(f"{archive} has no report yet; run the kit again beside it")
        reports += map(Report.at, manifests)
        left |= progress.left
    return list(dict.fromkeys(reports)), left


def _chosen(reports: list[Report], suites: list[str], target: str | None) -> list[Report]:
    found = [report for report in reports if target in (None, report.profile)]
    known = {name for report in found for name in ("all", *report.suites)}
    if absent := next((suite for suite in suites if suite not in known), None):
        which = "" if absent == "all" else f" of {absent}"
        where = f" for the profile {target}" if target else ""
        raise UserError(f"result/ has no report{which}{where}; `run` makes one")
    return [report for report in found if {"all", *report.suites}.intersection(suites)]


def _render(report: Report) -> bool:
    """A damaged run costs only the reports that show it, and those stay as they are."""
    from ..pages.reports.files import files_of  # Matplotlib would slow every other command.

    try:
        files = files_of(report, report.manifest)
    except UserError as error:
        console.error(f"{error}; {report.page} is skipped")
        return False
    write_together({report.file(suffix): files[suffix] for suffix in report.suffixes})
    return True
