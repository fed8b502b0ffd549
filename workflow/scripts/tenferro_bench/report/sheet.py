"""The CSV beside a report. docs/storage.md lists its columns."""

import csv
import io
from collections.abc import Mapping, Sequence

from ..analysis.limits import memcpy_share
from ..analysis.tail import mean_over_median
from ..model.comparison import ComparisonSpec
from ..model.manifest import ReportSpec
from ..model.run import Run
from . import conditions
from .lines import Line, shape_of
from .text import spreadsheet


def to_csv(spec: ReportSpec, lines: Sequence[Line]) -> str:
    return sheet([_record(spec.suite, line) | origin(spec, line.entry.run) for line in lines])


def origin(
    spec: ReportSpec | ComparisonSpec, *runs: Run, caveats: Sequence[str] = ()
) -> dict[str, object]:
    """The last columns of every CSV, so that a row says what it is wherever it is pasted."""
    return {
        "profile": spec.profile,
        "trial": "; ".join(spec.trial),
        "caveats": "; ".join([*conditions.of_the_host(*runs), *caveats]),
    }


def sheet(records: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    # The csv module quotes a lone CR only if the line ending has one, as RFC 4180's does.
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in records)
    return text.getvalue()


def _record(suite: str, line: Line) -> dict[str, object]:
    entry, summary, labels = line.entry, line.summary, line.entry.case.labels
    low, high = (summary and summary.interval_ns) or (None, None)
    lower, upper = (summary and summary.quartiles_ns) or (None, None)
    steps, factor = entry.row.allocations, mean_over_median(entry.row)
    return {
        "suite": suite,
        "case": entry.case.id,
        "backend": entry.backend,
        "threads": entry.threads,
        "status": line.status,
        "reason": entry.row.reason,
        "median_ns": summary and summary.median_ns,
        "iqr_ns": summary and summary.iqr_ns,
        "cov": summary and summary.cov,
        "ci_low_ns": low,
        "ci_high_ns": high,
        "ops_per_batch": line.ops_per_batch,
        "samples": summary.samples if summary else 0,
        "ops_per_call": entry.case.ops_per_call,
        "section": entry.case.section,
        "operation": labels.operation,
        "route": line.route_name,
        "dtype": labels.dtype,
        "shape": shape_of(entry),
        "layout": line.layout,
        "workflow": labels.workflow,
        "provider": line.provider,
        "relative_error": entry.row.error,
        "run": entry.run_name,
        "family": labels.family or entry.row.task.family,
        "flops_per_s": line.per_second(entry.row.flops),
        "bytes_per_s": line.per_second(entry.row.traffic_bytes),
        "p25_ns": lower,
        "p75_ns": upper,
        "memcpy_share": memcpy_share(entry.row),
        "flag": line.flag,
        "output": "allocated" if entry.row.task.allocates else "reused",
        "issues": " ".join(map(str, entry.case.issues)),
        "arm": entry.case.arm,
        "reference_for": entry.case.reference_for,
        "allocations": sum(step.count for step in steps) if steps else None,
        "allocated_bytes": sum(step.bytes for step in steps) if steps else None,
        "device": entry.run.device,
        "card": entry.run.host.card.name if entry.run.host.card else None,
        "throttled": ", ".join(conditions.throttles(entry.row)),
        "other_processes": conditions.other_processes(entry.row),
        "mean_ns": summary.median_ns * factor if summary and factor else None,
        "tail_ns": entry.row.task.timing.tail_ns if summary else None,
    }


def _cell(value: object) -> object:
    if isinstance(value, float):
        # The last digits of exp and log differ between machines; the report must not.
        return repr(float(f"{value:.9g}"))
    return spreadsheet(value) if isinstance(value, str) else value
