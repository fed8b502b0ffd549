"""A case's three kinds of chart, as the shapes that the template draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ..analysis.quiet import is_quiet
from ..views.lines import Line
from ..views.marks import Mark, marks_of
from ..views.text import change, duration
from .axes import LogAxis, Tick, slot, slot_ticks
from .history import Series
from .scaling import grows_into, input_bytes


class Dot(NamedTuple):
    x: float
    y: float
    title: str
    hollow: bool = False
    case_id: str | None = None
    """The case that it leads to."""


class Trace(NamedTuple):
    backend: str
    dots: list[Dot]
    line: str = ""
    whiskers: str = ""
    """Both are SVG paths."""


class Rule(NamedTuple):
    x: float
    kind: str
    title: str


@dataclass(frozen=True)
class Chart:
    """From the bottom left, in per cent."""

    x_ticks: list[Tick]
    y_ticks: list[Tick]
    traces: list[Trace]
    rules: list[Rule] = field(default_factory=list)


def samples_chart(line: Line) -> Chart | None:
    """Each sample, by round, around the median."""
    row = line.entry.row
    if not line.summary:
        return None
    rounds = [each for each in row.rounds if each.batch_ns]
    axis = LogAxis.around(ns / row.calls for each in rounds for ns in each.batch_ns)
    dots = []
    for index, each in enumerate(rounds):
        for n, (batch_ns, probes) in enumerate(zip_longest(each.batch_ns, each.probes_ns)):
            x = slot(index + (slot(n, len(each.batch_ns)) - 50) / 200, len(rounds))
            ns, slow = batch_ns / row.calls, not is_quiet(probes, row.best_probe_ns)
            dots.append(Dot(x, axis.at(ns), duration(ns) + ", on a slow core" * slow, slow))
    trace = Trace(line.entry.backend, dots, f"M0 {axis.at(line.summary.median_ns)}H100")
    return Chart(slot_ticks(len(rounds), lambda i: f"round {i + 1}", 3), axis.time_ticks(), [trace])


def scaling_chart(backends: Mapping[str, Sequence[Line]], own: Line) -> Chart:
    """Takes each backend's timed lines, from the smallest size up."""
    lines = [line for each in backends.values() for line in each]
    x = LogAxis.around(map(input_bytes, [own, *lines]))
    y = LogAxis.around(line.summary.median_ns for line in lines if line.summary)

    def dot(line: Line) -> Dot:
        assert line.summary
        case, ns, marks = line.entry.case, line.summary.median_ns, marks_of(line)
        title = _title(f"{line.entry.backend}, {case.labels.shape}", ns, marks)
        return Dot(x.at(input_bytes(line)), y.at(ns), title, bool(marks), case.id)

    def trace(backend: str, lines: Sequence[Line]) -> Trace:
        dots, growing = list(map(dot, lines)), all(grows_into(*pair) for pair in pairwise(lines))
        return Trace(backend, dots, _through(dots) if growing else "")

    traces = [trace(backend, lines) for backend, lines in backends.items()]
    here = Rule(x.at(input_bytes(own)), "here", "This case")
    return Chart(x.size_ticks(), y.time_ticks(), traces, [here])


def history_chart(backend: str, series: Series) -> Chart | None:
    points, count = series.points, len(series.points)
    summaries = [point.summary for point in points if point.summary]
    if not summaries:
        return None
    axis = LogAxis.around(ns for s in summaries for ns in (s.median_ns, *(s.interval_ns or ())))
    steps = {id(each.after): each.ratio for each in series.steps}
    dots, joined, whiskers, rules = [], [], [], []
    for index, point in enumerate(points):
        x = slot(index, count)
        if not (summary := point.summary):
            rules.append(Rule(x, "untimed", f"{point.version}: {point.status}"))
            continue
        name = f"{point.version} ({point.trial_reason})" if point.trial_reason else point.version
        title, doubtful = (
            _title(name, summary.median_ns, point.marks),
            point.marks or point.trial_reason,
        )
        dots.append(Dot(x, axis.at(summary.median_ns), title, bool(doubtful)))
        if not point.trial_reason:
            joined.append(dots[-1])
        if summary.interval_ns:
            whiskers.append("M{} {}V{}".format(x, *map(axis.at, summary.interval_ns)))
        if ratio := steps.get(id(point)):
            kind, between = "slower" if ratio > 1 else "faster", round((joined[-2].x + x) / 2, 2)
            rules.append(Rule(between, kind, f"Suspected step: {change(ratio)}"))
    trace = Trace(backend, dots, _through(joined), "".join(whiskers))
    x_ticks = slot_ticks(count, lambda index: points[index].version, 3)
    return Chart(x_ticks, axis.time_ticks(), [trace], rules)


def _title(name: str, ns: float, marks: Sequence[Mark]) -> str:
    return ", ".join([f"{name}: {duration(ns)}", *(mark.name for mark in marks)])


def _through(dots: Sequence[Dot]) -> str:
    return "M" + "L".join(f"{dot.x} {dot.y}" for dot in dots) if dots else ""
