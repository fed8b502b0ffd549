"""The picture at the top of a comparison: the largest changes, each with its interval."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ...analysis.findings import Finding
from . import canvas

MOST_DRAWN = 30

_MARKS = {
    "slower": ("#d55e00", ">"),
    "faster": ("#0072b2", "<"),
    "inconclusive": ("#cc79a7", "D"),
    "changed": ("#e69f00", "s"),
    "same": ("#777777", "o"),
}
_ABOVE, _BELOW = 0.35, 0.55


def forest_svg(tested: Sequence[Finding], name: Callable[[Finding], str], band: float) -> str:
    drawn = sorted(_chosen(tested), key=lambda finding: -finding.ratio)
    height = 0.19 * max(len(drawn), 3) + _ABOVE + _BELOW

    def draw(figure: Figure) -> None:
        if not drawn:
            figure.text(0.5, 0.5, "No row could be compared.", ha="center")
            return
        axes = figure.add_axes((0.52, _BELOW / height, 0.45, 1 - (_ABOVE + _BELOW) / height))
        axes.axvspan(1 - band, 1 + band, color="#eeeeee", linewidth=0)
        axes.axvline(1, color="#444444", linewidth=0.8)
        _draw(axes, drawn)
        axes.set_yticks(range(len(drawn)), canvas.labels(map(name, drawn), 68), fontsize=8)

    return canvas.svg(height, draw)


def _chosen(tested: Sequence[Finding]) -> list[Finding]:
    """The largest of each verdict in turn, so that many speedups cannot hide one regression."""
    by_size = sorted(tested, key=lambda finding: -abs(math.log(finding.ratio)))
    *changed, same = ([each for each in by_size if each.verdict == v] for v in _MARKS)
    in_turn = filter(None, chain.from_iterable(zip_longest(*changed)))
    return [*in_turn, *same][:MOST_DRAWN]


def _draw(axes: Axes, drawn: Sequence[Finding]) -> None:
    for verdict, (colour, marker) in _MARKS.items():
        own = {at: each.judgement for at, each in enumerate(drawn) if each.verdict == verdict}
        if judged := list(filter(None, own.values())):
            lows, highs = zip(*(each.interval for each in judged), strict=True)
            axes.hlines(list(own), lows, highs, color=colour, linewidth=1.2)
            ratios = [each.ratio for each in judged]
            axes.plot(ratios, list(own), marker, color=colour, markersize=4, label=verdict)
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    wide = LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
    axes.xaxis.set_major_locator(wide if high > 6 * low else MaxNLocator(5))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{100 * (ratio - 1):+.4g}%"))
    axes.set_xlabel("The change in time, with its 95% interval")
    axes.set_ylim(len(drawn) - 0.5, -0.5)
    axes.grid(axis="x", color="#e4e4e4")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderaxespad=0.2)
