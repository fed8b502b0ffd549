"""Tables with one row per case and one column per backend."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from ...analysis.limits import memcpy_share
from ...model import text
from ...model.manifest import Column
from ...model.text import NOTHING, number, threads_label
from ..views.lines import Line
from ..views.ratios import fastest, ratio_of
from ..views.suite import SuiteView
from ..views.table import numeric
from ..views.timed import remark
from . import columns
from .markdown import Page, aligned, markdown

_LEAST_WORK = 100_000
"""Below so many flops or bytes, a rate would only restate the cost of a call."""

_LONGEST_REPEATED = 20
"""A longer reason that several cells have is written once, below the tables."""


def wide_tables(page: Page, view: SuiteView, section: str, names: Sequence[Column]) -> str:
    """One for each thread count. The ratio is the first backend's time over the last's."""
    spec, lines = view.spec, view.sections[section]
    present = [line.entry.backend for line in lines]
    backends = [name for name in dict.fromkeys([*spec.backends, *present]) if name in present]
    titles = [f"{name} ms {spec.headings.get(name, '')}".strip() for name in backends]
    if with_ratio := "ratio" in names and len(backends) > 1:
        titles.append(f"{backends[0]} / {backends[-1]}")
    reasons = Counter(line.entry.row.reason for line in lines)
    notes = [why for why, count in reasons.items() if count > 1 and len(why) > _LONGEST_REPEATED]
    chosen = columns.chosen(names)

    def cell(line: Line | None, best: Line | None) -> str:
        if line is None:
            return "takes no part"
        if line.entry.row.reason in notes:
            words = f"{line.status} (note {notes.index(line.entry.row.reason) + 1})"
        else:
            words = _time(line, bold=line is best, quartiles="quartiles" in names)
        return page.anchored(line.entry, words)

    def row(own: Sequence[Line | None]) -> list[str]:
        present = list(filter(None, own))
        cells = [markdown(column.cell(present[0]) or NOTHING) for column in chosen]
        cells += map(partial(cell, best=fastest(present)), own)
        if with_ratio:
            found = own[0] and own[-1] and ratio_of(own[0], own[-1])
            cells.append(found.describe() if found else NOTHING)
        return cells

    headings = [*(column.heading for column in chosen), *numeric(*titles)]
    parts = []
    for threads, cases in view.side_by_side(backends, section).items():
        parts += [f"### {threads_label(threads)}", aligned(headings, list(map(row, cases)))]
    listed = "\n".join(f"- Note {at}: {markdown(why)}" for at, why in enumerate(notes, 1))
    return "\n\n".join(filter(None, [*parts, listed]))


def _time(line: Line, *, bold: bool, quartiles: bool) -> str:
    summary, row = line.summary, line.entry.row
    if summary is None:
        return markdown(columns.status(line))
    cell = number(summary.median_ns / 1e6)
    if quartiles and summary.quartiles_ns:
        cell += f" ({' / '.join(number(ns / 1e6) for ns in summary.quartiles_ns)})"
    elif summary.iqr_ns is not None:
        cell += f" ± {summary.iqr_ns / 1e6:.{len(cell.partition('.')[2])}f}"
    notes = [f"**{cell}**" if bold else cell]
    for amount, unit in ((row.flops, "GFLOP/s"), (row.traffic_bytes, "GB/s")):
        if amount and amount >= _LEAST_WORK:
            notes.append(f"{text.ratio(amount / summary.median_ns)} {unit}")
    if share := memcpy_share(row):
        notes[-1] += f", {share:.0%} of memcpy"
    if len(notes) > 1 and line.about_peak:
        notes.append(line.about_peak)
    if summary.noisy:
        notes.append("NOISY")
    if summary.disturbed:
        notes.append("disturbed")
    remarks = [markdown(line.flag), line.rare_cost, line.about_faults, markdown(remark(line))]
    return "<br>".join(filter(None, [*notes, *remarks]))
