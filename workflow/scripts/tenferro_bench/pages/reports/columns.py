"""The columns that a suite's sections choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...analysis.statistics import Summary
from ...model.listing import base_route
from ...model.manifest import Column
from ...model.text import duration, duration_range, number
from ..views.lines import Line, shape_of
from ..views.ratios import ratio_of
from ..views.table import Heading
from ..views.timed import comparable, remark


@dataclass(frozen=True)
class Cells:
    """One column of a table."""

    title: str
    cell: Callable[[Line], str | None]
    numeric: bool = False

    @property
    def heading(self) -> Heading:
        return Heading(self.title, self.numeric)


def _figure(heading: str, cell: Callable[[Summary], str | None]) -> Cells:
    return Cells(heading, lambda line: cell(line.summary) if line.summary else None, numeric=True)


def _batch_ms(line: Line) -> str | None:
    return number(line.summary.median_ns * line.entry.row.calls / 1e6) if line.summary else None


def _chain_ns(line: Line) -> str | None:
    return number(line.op_ns) if line.op_ns and line.entry.case.ops_per_call > 1 else None


def _op_iqr_ns(line: Line) -> str | None:
    iqr_ns = line.summary.iqr_ns if line.summary else None
    return None if iqr_ns is None else number(iqr_ns / line.entry.case.ops_per_call)


def status(line: Line) -> str:
    remarks = [line.entry.row.reason or line.flag or line.rare_cost, remark(line)]
    why = "; ".join(filter(None, [*remarks, line.about_faults]))
    words = f"{line.status}, disturbed" if line.disturbed else line.status
    return f"{words}: {why}" if why else words


def _check(line: Line) -> str:
    error = line.entry.row.error
    if error is None:
        return status(line)
    return f"{status(line)}, {f'error {error:.0e}' if error else 'exact'}"


def _workers(line: Line) -> str:
    return ", ".join(dict.fromkeys(str(each.threads or "") for each in line.entry.row.rounds))


def _reference_for(line: Line) -> str | None:
    if not (subject := line.stands_beside):
        return line.entry.case.reference_for
    name = subject.entry.case.arm or subject.entry.case.id
    if not comparable(subject, line):
        return f"{name}, with no ratio"
    return f"{name}: {found.describe()}" if (found := ratio_of(subject, line)) else name


def _shape(heading: str) -> Cells:
    return Cells(heading, lambda line: shape_of(line.entry))


_COLUMNS: dict[Column, Cells] = {
    "case_id": Cells("Case ID", lambda line: line.entry.case.id),
    "case": Cells("Case", lambda line: line.entry.case.id),
    "operation": Cells("Operation", lambda line: line.entry.case.labels.operation),
    "route": Cells("API route", lambda line: base_route(line.route_name)),
    "route_summary": Cells(
        "Route (path / output / repr / session)", lambda line: line.route.summary
    ),
    "dtype": Cells("Dtype", lambda line: line.entry.case.labels.dtype),
    "shape": _shape("Shape"),
    "layout": Cells("Layout", lambda line: line.memory_order),
    "workflow": Cells("Workflow", lambda line: line.entry.case.labels.workflow),
    "threads": Cells("Threads", lambda line: str(line.entry.threads), numeric=True),
    "provider": Cells("Provider", lambda line: line.provider),
    "ops_per_batch": Cells(
        "Operations/batch", lambda line: str(line.ops_per_batch or ""), numeric=True
    ),
    "batch_ms": Cells("Median batch ms", _batch_ms, numeric=True),
    "workflow_ns": _figure("Median workflow ns", lambda s: number(s.median_ns)),
    "median_ns": _figure("Median ns", lambda s: number(s.median_ns)),
    "median": _figure("Median", lambda s: duration(s.median_ns)),
    "iqr_ns": _figure("IQR ns", lambda s: None if s.iqr_ns is None else number(s.iqr_ns)),
    "iqr": _figure("IQR", lambda s: None if s.iqr_ns is None else duration(s.iqr_ns)),
    "interval": _figure("95% interval", lambda s: s.interval_ns and duration_range(*s.interval_ns)),
    "cov": _figure("CoV", lambda s: None if s.cov is None else f"{s.cov:.1%}"),
    "chain_ns": Cells("ns/op (chain only)", _chain_ns, numeric=True),
    "status": Cells("Status", status),
    "group": Cells("Suite", lambda line: line.entry.case.labels.group),
    "benchmark": Cells("Benchmark", lambda line: line.entry.case.labels.operation),
    "instance": Cells("Instance", lambda line: line.entry.case.labels.operation),
    "phase": Cells("Phase", lambda line: line.entry.case.labels.phase),
    "backend": Cells("Backend", lambda line: line.entry.backend),
    "pattern": Cells("Pattern", lambda line: line.entry.case.id),
    "problem": Cells("Problem", lambda line: line.entry.case.id),
    "label": _shape("Label"),
    "matrix": _shape("Matrix"),
    "product": _shape("Batch×m×n×k"),
    "workload": _shape("Workload"),
    "execution": Cells("Execution mode", lambda line: line.route.summary),
    "policy": Cells("Policy", lambda line: line.route_name.partition("/")[2] or "auto"),
    "workers": Cells("Workers", _workers, numeric=True),
    "calls": Cells("Calls/sequence", lambda line: str(line.entry.case.ops_per_call), True),
    "total_ms": _figure("Median total ms", lambda s: number(s.median_ns / 1e6)),
    "total_iqr_ms": _figure(
        "IQR total ms", lambda s: None if s.iqr_ns is None else number(s.iqr_ns / 1e6)
    ),
    "op_ns": Cells("Median ns/op", lambda line: number(line.op_ns) if line.op_ns else None, True),
    "op_iqr_ns": Cells("IQR ns", _op_iqr_ns, numeric=True),
    "p90": _figure("p90", lambda s: duration(s.p90_ns) if s.p90_ns else None),
    "maximum": _figure("Maximum", lambda s: duration(s.maximum_ns) if s.maximum_ns else None),
    "check": Cells("Check", _check),
    "issues": Cells("Issues", lambda line: ", ".join(map(str, line.entry.case.issues))),
    "arm": Cells("Arm", lambda line: line.entry.case.arm),
    "reference_for": Cells("Reference for", _reference_for),
}


def chosen(names: Sequence[Column]) -> list[Cells]:
    """The other names choose a kind of table."""
    return [_COLUMNS[name] for name in names if name in _COLUMNS]
