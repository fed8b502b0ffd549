"""The status page, and a page for each regression that a watch has found."""

from codecs import BOM_UTF8
from collections.abc import Sequence

from ...model.fingerprint import fingerprint
from ...model.places import RESULT
from ...model.reports import Report
from ..views.comparison import ComparisonView
from ..views.machines import read_machines
from ..views.status import MachineStatus, on_one_host
from ..views.verdicts import JudgedRow, judged_row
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
        # A plain file server names no encoding.
        pages.save(logs[log], BOM_UTF8 + log.read_bytes())
    stored = [watched.stored for machine in machines for watched in machine.watches]
    regressions = [RegressionView(each, r) for each in stored for r in each.watch.regressions]
    for view in regressions:
        page, drawn, graph = page_of(view), view.page.with_suffix(".svg"), None
        if drawn.exists():
            graph = page.removesuffix(".html") + ".svg"
            pages.save(graph, drawn.read_bytes())
        text = view.page.read_text("utf-8") if view.page.exists() else ""
        pages.write(page, "regression", view=view, graph=graph, text=text, cases=cases_of(view))
    values = {"logs": logs, "page_of": page_of, "place_of": _place_of, "news_in": _news_in}
    pages.write("status.html", "status", machines=machines, notes=on_one_host(machines), **values)
    return regressions


def _news_in(view: ComparisonView, machine: MachineStatus) -> list[JudgedRow]:
    """The changed rows, less those whose size stands in the table of regressions."""
    changed = (f for verdict in ("failed", "slower", "faster") for f in view.conclusion.of(verdict))
    return sorted(map(judged_row, machine.without_regressions(changed)), key=lambda row: row.rank)


def _place_of(view: ComparisonView) -> Place:
    return Place(Report.at(view.spec.path), view.spec.trial)
