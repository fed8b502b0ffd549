"""A case's charts, as figures for plotly.js. static/charts.js gives them their look."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from ...analysis.quiet import is_quiet
from ...model.text import change, duration
from ..views.lines import Line
from ..views.marks import Mark, marks_of
from .history import Series
from .scaling import grows_into, input_bytes

Figure = dict[str, Any]
_LEAST_SPAN = 1.12
"""The axis reaches this factor to each side. On a narrower one, noise would look like a change."""


class Dot(NamedTuple):
    x: float | str
    ns: float
    title: str
    hollow: bool = False
    interval_ns: Sequence[float] | None = None


def samples_chart(line: Line) -> Figure:
    """Each sample, by round, around the median."""
    assert line.summary
    row, dots = line.entry.row, []
    for index, each in enumerate((each for each in row.rounds if each.batch_ns), 1):
        for n, (batch_ns, probes) in enumerate(zip_longest(each.batch_ns, each.probes_ns)):
            ns, slow = batch_ns / row.calls, not is_quiet(probes, row.best_probe_ns)
            x = round(index + (n + 0.5) / len(each.batch_ns) / 2 - 0.25, 3)
            dots.append(Dot(x, ns, duration(ns) + (", on a slow core" if slow else ""), slow))
    median_ns = line.summary.median_ns
    axis = {"title": {"text": "round"}, "tickformat": "d", "dtick": 1 + int(dots[-1].x) // 8}
    layout = {"xaxis": axis, "yaxis": _around(median_ns), "shapes": [_rule("y", median_ns / 1e9)]}
    return {"data": [_trace(line.entry.backend, dots)], "layout": layout}


def scaling_chart(
    backends: Mapping[str, Sequence[Line]], own: Line, link_to: Callable[[str], str]
) -> Figure:
    """Takes each backend's timed lines, from the smallest size up."""

    def dot(line: Line) -> Dot:
        assert line.summary
        name, marks = f"{line.entry.backend}, {line.entry.case.labels.shape}", marks_of(line)
        ns = line.summary.median_ns
        return Dot(input_bytes(line), ns, _title(name, ns, marks), bool(marks))

    def trace(backend: str, lines: Sequence[Line]) -> Figure:
        growing = all(grows_into(*pair) for pair in pairwise(lines))
        links = [link_to(line.entry.case.id) for line in lines]
        return _trace(backend, list(map(dot, lines)), joined=growing) | {"customdata": links}

    dots = [dot(line) for lines in backends.values() for line in lines]
    sizes = {"tickformat": ".3~s", "ticksuffix": "B", "title": {"text": "input"}}
    layout = {
        "xaxis": sizes | _scale([float(each.x) for each in dots]),
        "yaxis": _scale([each.ns for each in dots]),
        "shapes": [_rule("x", input_bytes(own))],
    }
    traces = [trace(backend, lines) for backend, lines in backends.items()]
    return {"data": traces, "layout": layout | {"showlegend": True}}


def history_chart(backend: str, series: Series) -> Figure | None:
    dots, steps = [], {id(each.after): each.ratio for each in series.steps}
    for point in series.points:
        if summary := point.summary:
            name = point.version + (f" ({point.trial_reason})" if point.trial_reason else "")
            title = _title(name, summary.median_ns, point.marks)
            if id(point) in steps:
                title += f", a suspected step of {change(steps[id(point)])}"
            doubtful = bool(point.marks or point.trial_reason)
            dots.append(
                Dot(html.escape(name), summary.median_ns, title, doubtful, summary.interval_ns)
            )
    if not dots:
        return None
    timed = (point for point in series.points if point.summary)
    rules = [_rule("x", at - 0.5) for at, point in enumerate(timed) if id(point) in steps]
    layout = {"xaxis": {"type": "category", "nticks": 6}, "yaxis": _around(dots[-1].ns)}
    return {"data": [_trace(backend, dots, joined=True)], "layout": layout | {"shapes": rules}}


def _trace(backend: str, dots: Sequence[Dot], *, joined: bool = False) -> Figure:
    """plotly reads some HTML in any text, so that is escaped."""
    trace = {
        "name": backend,
        "mode": "lines+markers" if joined else "markers",
        "x": [dot.x for dot in dots],
        "y": [_seconds(dot.ns) for dot in dots],
        "text": [html.escape(dot.title, quote=False) for dot in dots],
        "marker": {"symbol": ["circle-open" if dot.hollow else "circle" for dot in dots]},
    }
    if not any(dot.interval_ns for dot in dots):
        return trace
    below, above = (
        [_seconds(abs(dot.interval_ns[end] - dot.ns)) if dot.interval_ns else 0 for dot in dots]
        for end in (0, 1)
    )
    return trace | {"error_y": {"array": above, "arrayminus": below, "thickness": 1, "width": 0}}


def _seconds(ns: float) -> float:
    return float(f"{ns / 1e9:.5g}")


def _scale(values: Sequence[float]) -> Figure:
    """plotly's own ticks within a decade would crowd each other."""
    decades = math.log10(max(values) / min(values))
    return {"type": "log", "dtick": math.ceil(decades / 4)} if decades > 1.5 else {}


def _around(ns: float) -> Figure:
    return {
        "autorangeoptions": {"include": [_seconds(ns / _LEAST_SPAN), _seconds(ns * _LEAST_SPAN)]}
    }


def _rule(axis: str, at: float) -> Figure:
    """A line across the chart, at this value of the axis."""
    other = "x" if axis == "y" else "y"
    return {f"{axis}0": at, f"{axis}1": at, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}


def _title(name: str, ns: float, marks: Sequence[Mark]) -> str:
    return ", ".join([f"{name}: {duration(ns)}", *(mark.name for mark in marks)])
