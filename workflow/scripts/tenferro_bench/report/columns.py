"""The columns that a suite's sections choose from."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..analysis.statistics import Summary
from ..model.manifest import Column
from . import text
from .lines import Line, anchor
from .side_by_side import by_case, fastest, ratio
from .text import duration, duration_range, markdown, number, threads_label

NOTHING = "—"
_LEAST_WORK = 100_000
"""Below so many flops or bytes, a rate would only restate the cost of a call."""


@dataclass(frozen=True)
class _Column:
    heading: str
    cell: Callable[[Line], str | None]
    numeric: bool = False


def _figure(heading: str, cell: Callable[[Summary], str | None]) -> _Column:
    return _Column(heading, lambda line: cell(line.summary) if line.summary else None, numeric=True)


def _batch_ms(line: Line) -> str | None:
    return number(line.summary.median_ns * line.entry.row.calls / 1e6) if line.summary else None


def _chain_ns(line: Line) -> str | None:
    return number(line.op_ns) if line.op_ns and line.entry.case.ops_per_call > 1 else None


def _status(line: Line) -> str:
    return f"{line.status}: {line.entry.row.reason}" if line.entry.row.reason else line.status


_COLUMNS: dict[Column, _Column] = {
    "case_id": _Column("Case ID", lambda line: line.entry.case.id),
    "case": _Column("Case", lambda line: line.entry.case.id),
    "operation": _Column("Operation", lambda line: line.entry.case.labels.operation),
    "route": _Column("API route", lambda line: line.route_name),
    "route_summary": _Column(
        "Route (path / output / repr / session)", lambda line: line.route.summary
    ),
    "dtype": _Column("Dtype", lambda line: line.entry.case.labels.dtype),
    "shape": _Column("Shape", lambda line: line.entry.case.labels.shape),
    "layout": _Column("Layout", lambda line: line.entry.case.labels.layout),
    "workflow": _Column("Workflow", lambda line: line.entry.case.labels.workflow),
    "threads": _Column("Threads", lambda line: str(line.entry.threads), numeric=True),
    "provider": _Column("Provider", lambda line: line.provider),
    "ops_per_batch": _Column(
        "Operations/batch", lambda line: str(line.ops_per_batch or ""), numeric=True
    ),
    "batch_ms": _Column("Median batch ms", _batch_ms, numeric=True),
    "workflow_ns": _figure("Median workflow ns", lambda s: number(s.median_ns)),
    "median_ns": _figure("Median ns", lambda s: number(s.median_ns)),
    "median": _figure("Median", lambda s: duration(s.median_ns)),
    "iqr_ns": _figure("IQR ns", lambda s: None if s.iqr_ns is None else number(s.iqr_ns)),
    "iqr": _figure("IQR", lambda s: None if s.iqr_ns is None else duration(s.iqr_ns)),
    "interval": _figure("95% interval", lambda s: s.interval_ns and duration_range(*s.interval_ns)),
    "cov": _figure("CoV", lambda s: None if s.cov is None else f"{s.cov:.1%}"),
    "chain_ns": _Column("ns/op (chain only)", _chain_ns, numeric=True),
    "status": _Column("Status", _status),
    "group": _Column("Suite", lambda line: line.entry.case.labels.group),
    "benchmark": _Column("Benchmark", lambda line: line.entry.case.labels.operation),
    "instance": _Column("Instance", lambda line: line.entry.case.labels.operation),
    "phase": _Column("Phase", lambda line: line.entry.case.labels.phase),
}
_BACKEND = _Column("Backend", lambda line: line.entry.backend)


def table(headings: Sequence[str], numeric: Sequence[bool], rows: Sequence[Sequence[str]]) -> str:
    """Takes cells that are Markdown already."""
    rule = ["--:" if right else "---" for right in numeric]
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, rule, *rows])


def _anchored(line: Line, linked: set[str], cell: str) -> str:
    return f'<a id="{target}"></a>{cell}' if (target := anchor(line.entry)) in linked else cell


def section_tables(
    names: Sequence[Column], lines: Sequence[Line], linked: set[str], headings: Mapping[str, str]
) -> str:
    """Rows whose anchor is in `linked` can be linked to."""
    columns = [_COLUMNS[name] for name in names if name in _COLUMNS]
    if "backends" not in names:
        return _long_table(columns, lines, linked)
    tables = []
    for threads, own in itertools.groupby(lines, lambda line: line.entry.threads):
        wide = _wide_table(columns, by_case(list(own)), linked, headings, "ratio" in names)
        tables.append(f"### {threads_label(threads)}\n\n{wide}")
    return "\n\n".join(tables)


def _long_table(columns: list[_Column], lines: Sequence[Line], linked: set[str]) -> str:
    if len({line.entry.backend for line in lines}) > 1:
        columns.insert(1, _BACKEND)
    rows = []
    for line in lines:
        cells = [markdown(column.cell(line) or NOTHING) for column in columns]
        rows.append([*cells[:-1], _anchored(line, linked, cells[-1])])
    return table([c.heading for c in columns], [c.numeric for c in columns], rows)


def _wide_table(
    columns: list[_Column],
    cases: list[list[Line]],
    linked: set[str],
    headings: Mapping[str, str],
    with_ratio: bool,
) -> str:
    """A column a backend. The ratio is the first backend's time over the last's."""
    backends = [line.entry.backend for line in cases[0]]
    titles = [markdown(f"{name} ms {headings.get(name, '')}".strip()) for name in backends]
    if with_ratio := with_ratio and len(backends) > 1:
        titles.append(markdown(f"{backends[0]} / {backends[-1]}"))
    rows = []
    for lines in cases:
        best = fastest(lines)
        cells = [markdown(column.cell(lines[0]) or NOTHING) for column in columns]
        cells += [_anchored(line, linked, _time_cell(line, line is best)) for line in lines]
        if with_ratio:
            found = ratio(lines[0], lines[-1])
            cells.append(text.ratio(found.value) if found else NOTHING)
        rows.append(cells)
    numeric = [column.numeric for column in columns] + [True] * len(titles)
    return table([column.heading for column in columns] + titles, numeric, rows)


def _time_cell(line: Line, is_fastest: bool) -> str:
    summary, row = line.summary, line.entry.row
    if summary is None:
        return markdown(_status(line))
    cell = number(summary.median_ns / 1e6)
    if summary.iqr_ns is not None:
        cell += f" ± {summary.iqr_ns / 1e6:.{len(cell.partition('.')[2])}f}"
    notes = [f"**{cell}**" if is_fastest else cell]
    for amount, unit in ((row.flops, "GFLOP/s"), (row.traffic_bytes, "GB/s")):
        if amount and amount >= _LEAST_WORK:
            notes.append(f"{text.ratio(amount / summary.median_ns)} {unit}")
    return "<br>".join(notes + ["NOISY"] * summary.noisy)
