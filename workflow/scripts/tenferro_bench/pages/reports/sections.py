"""A section's tables."""

from collections.abc import Sequence

from ...model import text
from ...model.manifest import Column
from ...model.text import NOTHING
from ..views.lines import Line
from ..views.suite import SuiteView
from ..views.table import Heading, numeric
from . import columns
from .markdown import Markup, Page, aligned, markdown
from .wide import wide_tables

_COUNTS = ("Output bytes", "Host allocations/op", "Allocated bytes/op", "Allocated/output")


def section_tables(page: Page, view: SuiteView, key: str) -> Markup:
    """Call this after rendering the summary: only rows that are linked by then get anchors."""
    section, lines = view.spec.sections[key], view.sections[key]
    if "backends" in section.columns:
        return Markup(wide_tables(page, view, key, section.columns))
    if "allocations" in section.columns:
        return _allocations(page, section.columns, lines)
    backends = len({line.entry.backend for line in lines})
    names = list(section.columns)
    if backends > 1 and "backend" not in names:
        names.insert(1, "backend")
    rows = _long(page, names, lines)
    if not (section.overview and backends > 1):
        return rows
    brief: list[Column] = ["case_id", "backends"]
    if backends == 2:
        brief.append("ratio")
    return Markup(f"{wide_tables(Page(), view, key, brief)}\n\n### Every row\n\n{rows}")


def _long(page: Page, names: Sequence[Column], lines: Sequence[Line]) -> Markup:
    chosen, rows = columns.chosen(names), []
    for line in lines:
        cells = [markdown(column.cell(line) or NOTHING) for column in chosen]
        rows.append([*cells[:-1], page.anchored(line.entry, cells[-1])])
    return aligned([column.heading for column in chosen], rows)


def _allocations(page: Page, names: Sequence[Column], lines: Sequence[Line]) -> Markup:
    """One row per step of a call, or a single row that says why there are no steps."""
    chosen, rows = columns.chosen(names), []
    for line in lines:
        steps = [
            [
                markdown(each.step),
                *map(str, (each.output_bytes, each.count, each.bytes)),
                text.ratio(each.bytes / each.output_bytes) if each.bytes else "0",
            ]
            for each in line.entry.row.allocations
        ] or [[markdown(columns.status(line)), *[NOTHING] * len(_COUNTS)]]
        steps[0][0] = page.anchored(line.entry, steps[0][0])
        rows += [[markdown(c.cell(line) or NOTHING) for c in chosen] + step for step in steps]
    return aligned([*(c.heading for c in chosen), Heading("Op"), *numeric(*_COUNTS)], rows)
