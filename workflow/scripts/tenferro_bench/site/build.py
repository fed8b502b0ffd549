"""Writes the whole site."""

from pathlib import Path

from ..analysis.steps import LEAST_STEP
from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..report import matrix, status
from ..report.side_by_side import by_case
from ..report.templating import distinct
from ..store.manifests import find_reports
from .cases import CasePage, case_pages
from .folder import replacing
from .gaps import by_family, once_each
from .halves import in_halves
from .history import History
from .overview import Overview, digest_of, digest_of_comparison
from .pages import Pages
from .reports import ComparisonReport, MatrixReport, SuiteReport, read_reports


def build(folder: Path, *, trials: bool = False) -> list[str]:
    """Returns what was damaged, and so left out."""
    if not (found := find_reports()):
        raise UserError("result/ has no report; `run` makes one")
    if not (shown := [report for report in found if trials or not report.trial]):
        raise UserError("result/ has only trials; --trials puts them on a site")
    with replacing(folder) as draft:
        pages, history, overview = Pages(draft), History(), Overview()
        compared: list[ComparisonReport] = []
        skipped = list(history.damaged.values())
        for report in read_reports(shown, history, skipped):
            if isinstance(report, SuiteReport):
                _suite(pages, report, history, overview)
            elif isinstance(report, MatrixReport):
                view = matrix.view(report.spec, report.entries)
                pages.write(report.place.index, "matrix", place=report.place, **view)
                overview.matrices.append(report.place)
            else:
                _comparison(pages, report, overview)
                compared += [] if report.place.trial else [report]
        _status(pages, compared)
        skipped = distinct(skipped)
        pages.write("index.html", "overview", overview=overview, skipped=skipped)
    return skipped


def _suite(pages: Pages, report: SuiteReport, history: History, overview: Overview) -> None:
    place, digest = report.place, digest_of(report)
    overview.add_suite(report, digest)
    shared = {
        "place": place,
        "spec": report.spec,
        "backends": distinct(line.entry.backend for line in report.lines),
        "gaps": {
            (entry.case.id, entry.backend, entry.threads): gap
            for gap in report.gaps
            for entry in [gap.ratio.subject.entry]
        },
    }

    def write_case(page: CasePage) -> None:
        pages.write(place.page_of(page.case.id), "case", page=page, least=LEAST_STEP, **shared)

    stepped, cases = set(), list(case_pages(report, history))
    in_halves(write_case, cases)
    for page in cases:
        overview.add_case(place, page)
        stepped |= {(page.case.id, p.line.entry.threads) for p in page.pasts if p.series.suspicions}
    families, groups = by_family(once_each(report.gaps)), by_case(report.lines)
    pages.write(
        place.index,
        "suite",
        digest=digest,
        families=[(place, key, standing) for key, standing in families.items()],
        groups=groups,
        stepped=stepped,
        **shared,
    )


def _comparison(pages: Pages, report: ComparisonReport, overview: Overview) -> None:
    digest = digest_of_comparison(report)
    overview.add_comparison(digest)
    pages.write(
        report.place.index,
        "comparison",
        place=report.place,
        digest=digest,
        comparison=report.comparison,
        conclusion=report.conclusion,
    )


def _status(pages: Pages, reports: list[ComparisonReport]) -> None:
    if not reports:
        return
    machines, logs = status.by_machine([report.comparison for report in reports]), {}
    for log in (machine.log for machine in machines if machine.tests):
        logs[log] = f"logs/{fingerprint(log.as_posix())}.txt"
        pages.save(logs[log], log.read_bytes())
    places = {report.comparison.spec.path: report.place for report in reports}
    pages.write("status.html", "status", machines=machines, places=places, logs=logs)
