"""A section's tables."""

from collections.abc import Container, Sequence

from ..model.manifest import Column, ReportSpec, Section
from . import columns, text
from .lines import Line, anchored
from .text import NOTHING, markdown, table
from .wide import wide_tables

_COUNTS = ("Output bytes", "Host allocations/op", "Allocated bytes/op", "Allocated/output")


def section_tables(
    spec: ReportSpec, section: Section, lines: Sequence[Line], linked: Container[str]
) -> str:
    """Rows whose anchor is in `linked` can be linked to."""
    if "backends" in section.columns:
        return wide_tables(spec, section.columns, lines, linked)
    if "allocations" in section.columns:
        return _allocations(section.columns, lines, linked)
    backends = len({line.entry.backend for line in lines})
    names = list(section.columns)
    if backends > 1 and "backend" not in names:
        names.insert(1, "backend")
    rows = _long(names, lines, linked)
    if not (section.overview and backends > 1):
        return rows
    brief: list[Column] = ["case_id", "backends"]
    if backends == 2:
        brief.append("ratio")
    return f"{wide_tables(spec, brief, lines, ())}\n\n### Every row\n\n{rows}"


def _long(names: Sequence[Column], lines: Sequence[Line], linked: Container[str]) -> str:
    chosen, rows = columns.chosen(names), []
    for line in lines:
        cells = [markdown(column.cell(line) or NOTHING) for column in chosen]
        rows.append([*cells[:-1], anchored(line, linked, cells[-1])])
    return table([c.heading for c in chosen], [c.numeric for c in chosen], rows)


def _allocations(names: Sequence[Column], lines: Sequence[Line], linked: Container[str]) -> str:
    """A row a step, or one that says why there are none."""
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
        steps[0][0] = anchored(line, linked, steps[0][0])
        rows += [[markdown(c.cell(line) or NOTHING) for c in chosen] + step for step in steps]
    numeric = [c.numeric for c in chosen] + [False] + [True] * len(_COUNTS)
    return table([*(c.heading for c in chosen), "Op", *_COUNTS], numeric, rows)
