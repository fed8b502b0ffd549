"""The picture at the top of a report: one dot per row, on a logarithmic axis."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ...model.text import round_duration, threads_label
from ...ranking.view import ItemView
from ..views.lines import Line
from ..views.ratios import Ratio, regime_name
from . import canvas

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "oD^sv"
_BELOW = 0.55
_LONGEST_NAME, _LONGEST_GROUP = 56, 28
_FARTHEST = 30
"""A ratio beyond this is drawn at this, since one such would squeeze all the others."""


@dataclass(frozen=True)
class _Dot:
    group: tuple[str, str]
    """The two lines of its row's label."""
    series: str
    value: float
    interval: tuple[float, float] | None = None
    name: str = ""
    """What stands beside its group, should it be the highest or the lowest there."""


def times_svg(lines: Sequence[Line]) -> str:
    dots = [
        _Dot(
            (line.entry.case.labels.operation, line.route_name),
            f"{line.entry.backend}, {threads_label(line.entry.threads)}",
            line.op_ns,
        )
        for line in lines
        if line.op_ns
    ]
    groups = sorted({dot.group for dot in dots})
    return _svg(dots, groups, "Median time of one operation; a dot is a case", round_duration)


def ratios_svg(ratios: Sequence[Ratio]) -> str:
    def dot(ratio: Ratio) -> _Dot:
        entry, kind = ratio.subject.entry, "paired" if ratio.paired else "unpaired"
        about = f"{regime_name(ratio.regime)}, {threads_label(entry.threads)}"
        group = ratio.subject.family, about
        faults = ", mostly page faults" if ratio.is_mostly_faults else ""
        name = f"{ratio.value:.3g}× {canvas.label(entry.case.id, _LONGEST_NAME)}{faults}"
        return _Dot(group, f"{ratio.pair}, {kind}", ratio.value, ratio.interval, name)

    dots = list(map(dot, ratios))
    families = [dot.group[0] for dot in dots]
    groups = sorted({dot.group for dot in dots}, key=lambda g: (families.index(g[0]), g[1]))
    title = "Ratio of times, with its 95% interval; right of the line the first is slower"
    return _svg(dots, groups, title, lambda ratio: f"{ratio:g}×", of_ratios=True)


def gaps_svg(lists: Mapping[str, Sequence[ItemView]]) -> str:
    """A row for each item, with a line from its reachable time to its time today."""
    items = [(regime, item) for regime, own in lists.items() for item in own]
    height = 0.22 * max(len(items), 3) + 0.35 + _BELOW

    def draw(figure: Figure) -> None:
        if not items:
            figure.text(0.5, 0.5, "There is no item.", ha="center")
            return
        axes = figure.add_axes((0.54, _BELOW / height, 0.43, 1 - (0.35 + _BELOW) / height))
        rows, clues = range(len(items)), [item.found.clues for _, item in items]
        today, reachable = [each.slow_ns for each in clues], [each.quick_ns for each in clues]
        for row, (_, item) in enumerate(items):
            style = "-" if item.found.confirmed else ":"
            axes.plot([reachable[row], today[row]], [row, row], style, color="#888888", linewidth=1)
        axes.plot(reachable, rows, "D", color=_COLOURS[0], markersize=4, label="reachable")
        axes.plot(today, rows, "o", color=_COLOURS[1], markersize=5, label="today")
        axes.axhline(len(lists["latency"]) - 0.5, color="#444444", linewidth=0.8)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: round_duration(value)))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlabel("Time of one call; a solid line is confirmed in pairs")
        names = (f"{regime} {item.rank}: {item.title}" for regime, item in items)
        axes.set_yticks(rows, canvas.labels(names, 72), fontsize=8)
        axes.set_ylim(len(items) - 0.5, -0.5)
        axes.grid(color="#e4e4e4", axis="x")
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0.2
        )

    return canvas.svg(height, draw)


def _svg(
    dots: Sequence[_Dot],
    groups: list[tuple[str, str]],
    title: str,
    tick: Callable[[float], str],
    *,
    of_ratios: bool = False,
) -> str:
    series = list(dict.fromkeys(dot.series for dot in dots))
    above = 0.35 + 0.2 * ((len(series) - 1) // 2)
    height = (0.26 + 0.05 * len(series)) * max(len(groups), 3) + above + _BELOW

    def draw(figure: Figure) -> None:
        if not dots:
            figure.text(0.5, 0.5, "No row has a time.", ha="center")
            return
        width = 0.4 if of_ratios else 0.77
        axes = figure.add_axes((0.2, _BELOW / height, width, 1 - (above + _BELOW) / height))
        if of_ratios:
            axes.axvline(1, color="#444444", linewidth=0.8)
            _name_the_extremes(axes, dots, groups)
        _draw(axes, list(map(_within_reach, dots)) if of_ratios else dots, groups, series)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: tick(value)))
        axes.set_xlabel(title)

    return canvas.svg(height, draw)


def _draw(
    axes: Axes, dots: Sequence[_Dot], groups: list[tuple[str, str]], series: list[str]
) -> None:
    rows = {group: row for row, group in enumerate(groups)}

    def height(dot: _Dot) -> float:
        return rows[dot.group] + 0.7 * ((series.index(dot.series) + 0.5) / len(series) - 0.5)

    for index, name in enumerate(series):
        own, colour = [dot for dot in dots if dot.series == name], _COLOURS[index % len(_COLOURS)]
        # One path with gaps, since a shape for each would double the file.
        if ends := [(x, height(d)) for d in own if d.interval for x in (*d.interval, math.nan)]:
            axes.plot(*zip(*ends, strict=True), color=colour, linewidth=0.6, alpha=0.5)
        axes.plot(
            [dot.value for dot in own],
            list(map(height, own)),
            _MARKERS[index % len(_MARKERS)],
            color=colour,
            markersize=4,
            markeredgewidth=0,
            alpha=0.75,
            label=name,
        )
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.5, high * 1.5)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    labels = ["\n".join(canvas.label(e, _LONGEST_GROUP) for e in group if e) for group in groups]
    axes.set_yticks(range(len(groups)), labels, fontsize=8)
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.grid(color="#e4e4e4")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0.2)


def _within_reach(dot: _Dot) -> _Dot:
    ratios = (dot.value, *(dot.interval or ()))
    value, *ends = (min(max(ratio, 1 / _FARTHEST), _FARTHEST) for ratio in ratios)
    return replace(dot, value=value, interval=(ends[0], ends[1]) if ends else None)


def _name_the_extremes(axes: Axes, dots: Sequence[_Dot], groups: list[tuple[str, str]]) -> None:
    """In a column of their own, since names among the dots would stretch the axis."""
    beside = axes.get_yaxis_transform()
    for row, group in enumerate(groups):
        own = sorted((dot for dot in dots if dot.group == group), key=lambda dot: dot.value)
        names = dict.fromkeys([own[-1].name, own[0].name])
        axes.text(1.02, row, "\n".join(names), transform=beside, va="center", fontsize=6.5)
    beyond = any(dot != _within_reach(dot) for dot in dots)
    heading = "The highest and the lowest ratio"
    heading += f"; the axis ends at {_FARTHEST} times" if beyond else ""
    axes.annotate(heading, (1.02, 0), (0, -13), "axes fraction", "offset points", fontsize=6.5)
