"""What each case's page shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model.listing import Listing
from ..views.lines import Line
from ..views.suite import SuiteView
from ..views.text import distinct
from .charts import Chart, history_chart, scaling_chart
from .commands import commands
from .history import History, Point, Series, SuspectedStep, series_key
from .scaling import other_sizes


@dataclass(frozen=True)
class Change:
    """Two versions that are worth comparing."""

    before: Point
    after: Point
    commands: dict[str, str]
    step: SuspectedStep | None = None


@dataclass(frozen=True)
class LineHistory:
    line: Line
    series: Series
    changes: list[Change]

    @property
    def chart(self) -> Chart | None:
        return history_chart(self.line.entry.backend, self.series)


@dataclass(frozen=True)
class CasePage:
    case: Listing
    lines: list[Line]
    sizes: list[Line]
    """The lines of all its sizes."""
    histories: list[LineHistory]
    """Of the lines that have more than one version."""

    @property
    def scaling(self) -> dict[int, Chart]:
        """By thread count. Charts are made as the page is, and not kept."""
        return dict(_scaling(self.lines, self.sizes))


def case_pages(view: SuiteView, history: History) -> Iterator[CasePage]:
    cases = {case_id: lines for (case_id,), lines in view.grouped("case").items()}
    ids = other_sizes(cases)
    for case_id, lines in cases.items():
        sizes = [line for other in ids.get(case_id, ()) for line in cases[other]]
        histories = list(_histories(view, lines, history))
        yield CasePage(lines[0].entry.case, lines, sizes, histories)


def _scaling(lines: Sequence[Line], sizes: Sequence[Line]) -> Iterator[tuple[int, Chart]]:
    for threads in distinct(line.entry.threads for line in lines):
        backends: dict[str, list[Line]] = {}
        for line in (line for line in sizes if line.entry.threads == threads and line.summary):
            backends.setdefault(line.entry.backend, []).append(line)
        if any(len(own) > 1 for own in backends.values()):
            yield threads, scaling_chart(backends, lines[0])


def _histories(view: SuiteView, lines: Sequence[Line], history: History) -> Iterator[LineHistory]:
    seen = set()
    for line in lines:
        # Two backends may be two versions of one build, which have one history.
        if (key := series_key(line.entry)) in seen:
            continue
        seen.add(key)
        if len((series := history.of(line.entry)).points) > 1:
            yield LineHistory(line, series, _changes(view, line, series))


def _changes(view: SuiteView, line: Line, series: Series) -> list[Change]:
    """The suspected steps or, with none, the last two versions."""

    def ask(before: Point, after: Point, step: SuspectedStep | None = None) -> Change:
        offered = commands(view.spec, line.entry, before, after)
        return Change(before, after, offered, step)

    if series.steps:
        return [ask(each.before, each.after, each) for each in series.steps]
    clean = [point for point in series.points if point.summary and not point.trial_reason]
    return [ask(clean[-2], clean[-1])] if len(clean) > 1 else []
