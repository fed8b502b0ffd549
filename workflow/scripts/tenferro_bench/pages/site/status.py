"""The status page, and a page for each regression that a watch has found."""

from collections.abc import Sequence
from pathlib import Path

from ...model.fingerprint import fingerprint
from ...model.places import RESULT
from ...model.reports import Report
from ..views.comparison import ComparisonView
from ..views.machines import read_machines
from ..views.watch import RegressionView
from .pages import Pages
from .places import CaseKey, Place


def page_of(regression: RegressionView) -> str:
    return f"reports/{regression.page.relative_to(RESULT).with_suffix('.html').as_posix()}"


def cases_of(regression: RegressionView) -> list[CaseKey]:
    area, rows = regression.stored.report.area, (c.row for c in regression.found.changes)
    return [CaseKey(area, row.suite, row.case, row.threads is None) for row in rows]


def write_status(
    pages: Pages, reports: Sequence[Report], skipped: list[str]
) -> list[RegressionView]:
    """Returns every regression."""
    machines, logs = read_machines(reports, skipped), {}
    for log in (machine.log for machine in machines if machine.tests and machine.log):
        logs[log] = f"logs/{fingerprint(log.as_posix())}.txt"
        pages.save(logs[log], log.read_bytes())
    stored = [watched.stored for machine in machines for watched in machine.watches]
    regressions = [RegressionView(each, r) for each in stored for r in each.watch.regressions]
    for view in regressions:
        page, files = page_of(view), {}
        for path in filter(Path.exists, [view.page, view.page.with_suffix(".svg")]):
            files[path.suffix] = page.removesuffix(".html") + path.suffix
            pages.save(files[path.suffix], path.read_bytes())
        pages.write(page, "regression", view=view, files=files, cases=cases_of(view))
    values = {"logs": logs, "page_of": page_of, "place_of": _place_of}
    pages.write("status.html", "status", machines=machines, **values)
    return regressions


def _place_of(view: ComparisonView) -> Place:
    return Place(Report.at(view.spec.path), view.spec.trial)
