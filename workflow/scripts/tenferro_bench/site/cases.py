"""What each case's page shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model.listing import Listing
from ..report.lines import Line
from ..report.templating import distinct
from .charts import Chart, history_chart, scaling_chart
from .commands import commands
from .history import History, Point, Series, Suspicion, series_key
from .reports import SuiteReport
from .scaling import other_sizes


@dataclass(frozen=True)
class Question:
    """Two versions that are worth comparing."""

    before: Point
    after: Point
    commands: dict[str, str]
    suspicion: Suspicion | None = None


@dataclass(frozen=True)
class Past:
    line: Line
    series: Series
    questions: list[Question]

    @property
    def chart(self) -> Chart | None:
        return history_chart(self.line.entry.backend, self.series)


@dataclass(frozen=True)
class CasePage:
    case: Listing
    lines: list[Line]
    kin: list[Line]
    """The lines of all its sizes."""
    pasts: list[Past]
    """Of the lines that have more than one version."""

    @property
    def scaling(self) -> dict[int, Chart]:
        """By thread count. Charts are made as the page is, and not kept."""
        return dict(_scaling(self.lines, self.kin))


def lines_by_case(report: SuiteReport) -> dict[str, list[Line]]:
    cases: dict[str, list[Line]] = {}
    for line in report.lines:
        cases.setdefault(line.entry.case.id, []).append(line)
    return cases


def case_pages(report: SuiteReport, history: History) -> Iterator[CasePage]:
    cases = lines_by_case(report)
    sizes = other_sizes(cases)
    for case_id, lines in cases.items():
        kin = [line for other in sizes.get(case_id, ()) for line in cases[other]]
        pasts = list(_pasts(report, lines, history))
        yield CasePage(lines[0].entry.case, lines, kin, pasts)


def _scaling(lines: Sequence[Line], kin: Sequence[Line]) -> Iterator[tuple[int, Chart]]:
    for threads in distinct(line.entry.threads for line in lines):
        backends: dict[str, list[Line]] = {}
        for line in (line for line in kin if line.entry.threads == threads and line.summary):
            backends.setdefault(line.entry.backend, []).append(line)
        if any(len(own) > 1 for own in backends.values()):
            yield threads, scaling_chart(backends, lines[0])


def _pasts(report: SuiteReport, lines: Sequence[Line], history: History) -> Iterator[Past]:
    seen = set()
    for line in lines:
        # Two backends may be two versions of one build, which have one history.
        if (key := series_key(line.entry)) in seen:
            continue
        seen.add(key)
        if len((series := history.of(line.entry)).points) > 1:
            yield Past(line, series, _questions(report, line, series))


def _questions(report: SuiteReport, line: Line, series: Series) -> list[Question]:
    """The suspected steps or, with none, the last two versions."""

    def ask(before: Point, after: Point, suspicion: Suspicion | None = None) -> Question:
        offered = commands(report.spec, line.entry, before, after)
        return Question(before, after, offered, suspicion)

    if series.suspicions:
        return [ask(each.before, each.after, each) for each in series.suspicions]
    clean = [point for point in series.points if point.summary and not point.departure]
    return [ask(clean[-2], clean[-1])] if len(clean) > 1 else []
