"""Writes the whole site."""

from collections.abc import Sequence
from pathlib import Path

from ..analysis.steps import LEAST_STEP
from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..store.manifests import find_reports
from ..store.unit_tests import read_unit_tests
from ..views.comparison import ComparisonView
from ..views.matrix import MatrixView
from ..views.status import ABOUT_SPEEDUPS, by_machine
from ..views.text import distinct
from .cases import CasePage, case_pages
from .folder import replacing
from .halves import in_halves
from .history import History
from .overview import Overview
from .pages import Pages
from .reports import Place, SuiteReport, read_reports


def build(folder: Path, *, trials: bool = False) -> list[str]:
    """Returns what was damaged, and so left out."""
    if not (found := find_reports()):
        raise UserError("result/ has no report; `run` makes one")
    if not (shown := [report for report in found if trials or not report.trial]):
        raise UserError("result/ has only trials; --trials puts them on a site")
    with replacing(folder) as draft:
        pages, history, overview = Pages(draft), History(), Overview()
        skipped = list(history.damaged.values())
        for place, report in read_reports(shown, history, skipped):
            if isinstance(report, SuiteReport):
                _suite(pages, place, report, history, overview)
            elif isinstance(report, MatrixView):
                pages.write(place.index, "matrix", place=place, view=report)
                overview.matrices.append(place)
            else:
                pages.write(place.index, "comparison", place=place, view=report)
                overview.add_comparison(place, report)
        _status(pages, overview.comparisons)
        skipped = distinct(skipped)
        pages.write("index.html", "overview", overview=overview, skipped=skipped)
    return skipped


def _suite(
    pages: Pages, place: Place, report: SuiteReport, history: History, overview: Overview
) -> None:
    view, summary = report.view, overview.add_suite(place, report)
    gaps = {
        (e.case.id, e.backend, e.threads): gap for gap in view.gaps for e in [gap.subject.entry]
    }
    shared = {"place": place, "backends": view.backends, "gaps": gaps}

    def write_case(page: CasePage) -> None:
        pages.write(place.page_of(page.case.id), "case", page=page, least=LEAST_STEP, **shared)

    stepped, cases = set(), list(case_pages(view, history))
    in_halves(write_case, cases)
    for page in cases:
        overview.add_case(place, page)
        stepped |= {(page.case.id, h.line.entry.threads) for h in page.histories if h.series.steps}
    pages.write(place.index, "suite", view=view, summary=summary, stepped=stepped, **shared)


def _status(pages: Pages, compared: Sequence[tuple[Place, ComparisonView]]) -> None:
    if not compared:
        return
    machines, logs = by_machine([view for _, view in compared], read_unit_tests), {}
    for log in (machine.log for machine in machines if machine.tests):
        logs[log] = f"logs/{fingerprint(log.as_posix())}.txt"
        pages.save(logs[log], log.read_bytes())
    places = {view.spec.path: place for place, view in compared}
    pages.write(
        "status.html", "status", machines=machines, places=places, logs=logs, about=ABOUT_SPEEDUPS
    )
