"""Writes the whole site."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ...analysis.steps import LEAST_STEP
from ...model.base import UserError
from ...model.manifest import Entry
from ...model.places import RUNS, TRIAL
from ...model.reports import Report
from ...model.run import Row
from ...model.text import distinct
from ...ranking.view import RULES, table_of
from ...store import folders, manifests
from ...store.comparisons import for_showing, read_pairs
from ...store.watches import StoredWatch, find_watches
from ..reports.plot import gaps_svg
from ..views.comparison import ComparisonView
from ..views.matrix import MatrixView
from ..views.suite import SuiteView
from . import status
from .cases import CasePages, Compared
from .folder import is_a_site, replacing
from .history import History
from .overview import Overview, size_of
from .pages import Pages
from .places import Place, folder_of_run
from .suites import SuiteReport, read_suite


def build(folder: Path, *, trials: bool = False, watch: StoredWatch | None = None) -> list[str]:
    """Returns what was damaged, and so left out. A `watch` is shown even if it is a trial."""
    if not (found := _reports()):
        raise UserError("result/ has no report; `run` makes one")
    if not (shown := [report for report in found if trials or _is_shown(report, watch)]):
        raise UserError("result/ has only trials; --trials puts them on a site")
    with replacing(folder) as draft:
        return _Site(Pages(draft), shown, trials=trials).write()


def refresh_status(folder: Path, watch: StoredWatch) -> None:
    """For a site that has every report already."""
    if is_a_site(folder):
        status.write_status(Pages(folder), [r for r in _reports() if _is_shown(r, watch)], [])


def _reports() -> list[Report]:
    return [*manifests.find_reports(), *find_watches()]


def _is_shown(report: Report, stored: StoredWatch | None) -> bool:
    if not (report.trial and stored and stored.report.trial):
        return not report.trial
    last = stored.watch.comparison and Report.at(stored.watch.comparison)
    alike = last and (report.kind, report.area, report.name) == (last.kind, last.area, last.name)
    judged = (commit[:12] for commit in stored.watch.judged)
    return report in (stored.report, last) or bool(alike and report.sides[-12:] in judged)


class _Site:
    def __init__(self, pages: Pages, reports: Sequence[Report], *, trials: bool) -> None:
        self._pages, self._reports, self._cases = pages, reports, CasePages()
        shown: set[str] = set()
        for report in (each for each in reports if each.kind == "suite"):
            with suppress(UserError):  # It is named when its page is written.
                shown.update(manifests.runs_behind(report))
        self._history = History(shown, trials=trials)
        self._skipped = list(self._history.damaged.values())
        self._entries: list[Entry] = []
        """Those whose raw runs are linked."""

    def write(self) -> list[str]:
        pages = self._pages
        pages.save_static_files()
        suites, matrices = self._read_suites()
        overview = Overview([each for each in suites if not each.place.trial], matrices=[*matrices])
        overview.trials += [(s.place, s.view.outcome.tally()) for s in suites if s.place.trial]
        overview.add_gaps(self._skipped)
        for view in overview.gaps:
            pages.save(f"reports/{view.profile}/gaps.svg", gaps_svg(view.top).encode())
        compared = self._write_comparisons()
        pages.write("comparisons.html", "comparisons", compared=compared)
        self._add_flame_graphs()
        for regression in status.write_status(pages, self._reports, self._skipped):
            for key in distinct(status.cases_of(regression)):
                if page := self._cases.by_key.get(key):
                    page.regressions.append(regression)
        self._write_cases_and_suites(suites, overview)
        cases = self._cases.by_key
        pages.write("cases.html", "cases", cases=cases.values())
        for place, matrix in matrices.items():
            linked = {k.case: k.page for k in cases if k == place.key_of(k.case)}
            pages.write(place.index, "matrix", place=place, view=matrix, linked=linked)
        self._save_runs()
        skipped = distinct(self._skipped)
        own = {
            "skipped": skipped,
            "rules": RULES,
            "table_of": table_of,
            "has_suites": bool(suites or matrices),
        }
        builds = (run.build for each in compared for run in each.sides)
        own["names"] = distinct(each.source.name for each in builds if each and each.source.name)
        pages.write("index.html", "overview", overview=overview, **own)
        return skipped

    def _read_suites(self) -> tuple[list[SuiteReport], dict[Place, MatrixView]]:
        suites, matrices = [], {}
        for report in (each for each in self._reports if each.kind in ("suite", "matrix")):
            try:
                manifest = manifests.read_manifest(report.manifest)
                place = Place(report, manifest.spec.trial)
                if report.kind == "matrix":
                    view = SuiteView(manifest.spec, manifests.entries_of(manifest))
                    matrices[place] = MatrixView(view)
                else:
                    suite = read_suite(place, manifest, self._history, self._skipped)
                    if not (view := suite.view).entries:
                        continue
                    self._cases.add_suite(suite)
                    suites.append(suite)
            except UserError as error:
                self._skipped.append(str(error))
                continue
            self._entries += view.entries
            self._save_files(place)
        return suites, matrices

    def _write_comparisons(self) -> list[Compared]:
        compared = []
        for report in (each for each in self._reports if each.kind == "compare"):
            try:
                view = ComparisonView.read(report.manifest)
            except UserError as error:
                self._skipped.append(str(error))
                continue
            place, name = Place(report, view.spec.trial), view.comparison.run_name
            self._pages.write(place.index, "comparison", place=place, view=view)
            compared.append(self._cases.add_comparison(place, view))
            self._save_files(place)
            if view.comparison.run.format > 1:
                self._save_run(name, folders.files_in(name))
            else:  # The first format kept paths and variables as they were.
                stored = for_showing(read_pairs(name))
                self._save_run(name, folders.files_of(stored.run, stored.rows))
        return sorted(compared, key=lambda each: each.timestamp, reverse=True)

    def _add_flame_graphs(self) -> None:
        """`explain` writes trials, so each is shown only beside a verdict on its sides and case."""
        for path in sorted(TRIAL.glob("*/explain/*/*/*.json")):
            with suppress(UserError):
                report = Report.at(path)
                for view in ComparisonView.read(path).explanations:
                    drawn = view.found.flame_graph
                    graph = f"{Place(report).folder}.svg" if drawn else None
                    for page in self._cases.judged_as(report, view.finding.entry.question):
                        page.add_cause(view, graph)
                        if graph:
                            self._pages.save(graph, drawn.encode())

    def _write_cases_and_suites(self, suites: Iterable[SuiteReport], overview: Overview) -> None:
        # In this process, since each fork would come to copy all that the pages refer to.
        stepped = defaultdict[Place, set[tuple[str, int]]](set)
        for page in self._cases.by_key.values():
            histories = page.histories(self._history)
            values = {"histories": histories, "least": LEAST_STEP, "page_of": status.page_of}
            self._pages.write(page.key.page, "case", page=page, place=page.place, **values)
            for past in (each for each in histories if each.series.steps):
                overview.add_step(page.place, past.line, max(past.series.steps, key=size_of))
                stepped[page.place].add((page.key.case, past.line.entry.threads))
        for suite in suites:
            place = suite.place
            self._pages.write(
                place.index, "suite", suite=suite, place=place, stepped=stepped[place]
            )

    def _save_files(self, place: Place) -> None:
        for path in place.files.values():
            content = place.report.file(path.removeprefix(place.folder)).read_bytes()
            if path.endswith(".md"):
                runs, copies = f"../{RUNS.as_posix()}/", f"../{folder_of_run('')}"
                content = BOM_UTF8 + content.replace(runs.encode(), copies.encode())
            self._pages.save(path, content)

    def _save_runs(self) -> None:
        """With only the rows that a page shows. The others may be those of a trial."""
        runs, rows = {}, defaultdict[str, dict[str, Row]](dict)
        for entry in self._entries:
            runs[entry.run_name], rows[entry.run_name][entry.row.key.id] = entry.run, entry.row
        for name, run in runs.items():
            self._save_run(name, folders.files_of(run, rows[name].values()))

    def _save_run(self, name: str, files: dict[str, bytes]) -> None:
        for file, content in files.items():
            self._pages.save(f"{folder_of_run(name)}/{file}", content)
