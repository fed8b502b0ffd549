"""The picture at the top of a report: every timed row as a dot, by operation and route."""

import io
from collections import defaultdict
from collections.abc import Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .lines import Line
from .text import duration, one_line

_STYLE = {
    "svg.hashsalt": "tenferro-bench",  # Without it, the ids in the file are random.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "oD^sv"
_WIDTH, _ROW_HEIGHT, _ABOVE, _BELOW = 8.5, 0.26, 0.35, 0.55
_LONGEST_LABEL = 40


def to_svg(lines: Sequence[Line]) -> str:
    timed = [line for line in lines if line.op_ns]
    groups = sorted({_group(line) for line in timed})
    series: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for line in timed:
        series[line.entry.backend, line.entry.threads].append(line)

    with matplotlib.style.context(["default", _STYLE]):
        # Margins in inches, because a layout engine would measure this machine's fonts.
        above = _ABOVE + 0.2 * ((len(series) - 1) // 3)
        height = _ROW_HEIGHT * max(len(groups), 2) + above + _BELOW
        figure = Figure(figsize=(_WIDTH, height))
        axes = figure.add_axes((0.3, _BELOW / height, 0.67, 1 - (above + _BELOW) / height))
        if timed:
            _draw(axes, groups, series)
        else:
            axes.set_axis_off()
            figure.text(0.5, 0.5, "No row has a time.", ha="center")
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    return text.getvalue()


def _group(line: Line) -> str:
    label = one_line(" · ".join(filter(None, [line.entry.case.labels.operation, line.route_name])))
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _draw(axes: Axes, groups: list[str], series: dict[tuple[str, int], list[Line]]) -> None:
    for index, ((backend, threads), lines) in enumerate(series.items()):
        shift = 0.6 * ((index + 0.5) / len(series) - 0.5)
        axes.plot(
            [line.op_ns or 0 for line in lines],
            [groups.index(_group(line)) + shift for line in lines],
            _MARKERS[index % len(_MARKERS)],
            color=_COLOURS[index % len(_COLOURS)],
            markersize=4,
            markeredgewidth=0,
            alpha=0.75,
            label=f"{backend}, {threads} thread{'s' * (threads > 1)}",
        )
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.5, high * 1.5)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1e3 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ns, _: _tick(ns)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Median time of one operation; a dot is a case")
    axes.set_yticks(range(len(groups)), groups)
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.grid(color="#e4e4e4")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0.2)


def _tick(ns: float) -> str:
    value, unit = duration(ns).split()
    return f"{float(value):g} {unit}"
