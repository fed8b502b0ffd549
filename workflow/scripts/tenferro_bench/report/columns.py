"""The columns that a suite's sections choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..analysis.statistics import Summary
from ..model.manifest import Column
from .lines import Line, anchor
from .text import duration, duration_range, markdown, number

NOTHING = "—"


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
}
_BACKEND = _Column("Backend", lambda line: line.entry.backend)


def table(headings: Sequence[str], numeric: Sequence[bool], rows: Sequence[Sequence[str]]) -> str:
    """Takes cells that are Markdown already."""
    rule = ["--:" if right else "---" for right in numeric]
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, rule, *rows])


def section_table(names: Sequence[Column], lines: Sequence[Line], linked: set[str]) -> str:
    """Rows whose anchor is in `linked` can be linked to."""
    columns = [_COLUMNS[name] for name in names]
    if len({line.entry.backend for line in lines}) > 1:
        columns.insert(1, _BACKEND)
    rows = []
    for line in lines:
        cells = [markdown(column.cell(line) or NOTHING) for column in columns]
        if (target := anchor(line.entry)) in linked:
            cells[-1] = f'<a id="{target}"></a>{cells[-1]}'
        rows.append(cells)
    return table([c.heading for c in columns], [c.numeric for c in columns], rows)
