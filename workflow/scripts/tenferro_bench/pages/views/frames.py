"""Rows as tidy DataFrames. The CSVs, the views and `load()` all start from these.

docs/storage.md describes the columns.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import pandas as pd

from ...analysis.findings import Finding
from ...analysis.limits import memcpy_share
from ...analysis.statistics import Summary
from ...analysis.tail import mean_over_median
from ...model.comparison import ComparisonSpec
from ...model.manifest import ReportSpec
from ...model.run import Allocation
from . import conditions
from .lines import Line, shape_of
from .provenance import taken_at
from .timed import remark

T = TypeVar("T")
Columns = Mapping[str, Callable[[T], object]]

_DTYPES: dict[str, Any] = {"integer": "Int64", "string": "str", "boolean": "bool"}


def frame_of(columns: Columns[T], items: Sequence[T]) -> pd.DataFrame:
    """A text is never missing, only empty. A column with no value at all counts as numbers."""

    def series(values: list[object]) -> "pd.Series[Any]":
        found: pd.Series[Any] = pd.Series(values, dtype=object)
        return (
            found.astype(_DTYPES.get(pd.api.types.infer_dtype(found), float)) if values else found
        )

    return pd.DataFrame({name: series(list(map(of, items))) for name, of in columns.items()})


def pivot(values: "pd.Series[Any]", columns: Sequence[str]) -> pd.DataFrame:
    """The last level of the index becomes these columns. The rows keep their order."""
    order = cast(pd.MultiIndex, values.index).droplevel(-1).unique()
    return values.unstack().reindex(index=order, columns=list(columns))


def as_reported(frame: pd.DataFrame, spec: ReportSpec | ComparisonSpec) -> pd.DataFrame:
    """A row must say what it is wherever it is pasted."""
    return frame.assign(profile=spec.profile, trial="; ".join(spec.trial))


def _figure(of: Callable[[Summary], object]) -> Callable[[Line], object]:
    return lambda line: line.summary and of(line.summary)


def _counted(line: Line, of: Callable[[Allocation], int]) -> int | None:
    return sum(map(of, steps)) if (steps := line.entry.row.allocations) else None


def _mean_ns(line: Line) -> float | None:
    factor = mean_over_median(line.entry.row)
    return line.summary.median_ns * factor if line.summary and factor else None


def _caveats(line: Line) -> str:
    run = line.entry.run
    return "; ".join(filter(None, [*conditions.of_the_host(run), taken_at(run), remark(line)]))


MEASUREMENT: Columns[Line] = {
    "suite": lambda line: line.entry.run.suite,
    "case": lambda line: line.entry.case.id,
    "backend": lambda line: line.entry.backend,
    "threads": lambda line: line.entry.threads,
    "status": lambda line: line.status,
    "reason": lambda line: line.entry.row.reason,
    "median_ns": _figure(lambda found: found.median_ns),
    "iqr_ns": _figure(lambda found: found.iqr_ns),
    "cov": _figure(lambda found: found.cov),
    "ci_low_ns": _figure(lambda found: found.interval_ns and found.interval_ns[0]),
    "ci_high_ns": _figure(lambda found: found.interval_ns and found.interval_ns[1]),
    "ops_per_batch": lambda line: line.ops_per_batch,
    "samples": lambda line: line.summary.samples if line.summary else 0,
    "ops_per_call": lambda line: line.entry.case.ops_per_call,
    "section": lambda line: line.entry.case.section,
    "operation": lambda line: line.entry.case.labels.operation,
    "route": lambda line: line.route_name,
    "dtype": lambda line: line.entry.case.labels.dtype,
    "shape": lambda line: shape_of(line.entry),
    "layout": lambda line: line.memory_order,
    "workflow": lambda line: line.entry.case.labels.workflow,
    "provider": lambda line: line.provider,
    "relative_error": lambda line: line.entry.row.error,
    "run": lambda line: line.entry.run_name,
    "family": lambda line: line.family,
    "flops_per_s": lambda line: line.per_second(line.entry.row.flops),
    "bytes_per_s": lambda line: line.per_second(line.entry.row.traffic_bytes),
    "p25_ns": _figure(lambda found: found.quartiles_ns and found.quartiles_ns[0]),
    "p75_ns": _figure(lambda found: found.quartiles_ns and found.quartiles_ns[1]),
    "memcpy_share": lambda line: memcpy_share(line.entry.row),
    "flag": lambda line: line.flag,
    "output": lambda line: "allocated" if line.entry.row.task.allocates else "reused",
    "issues": lambda line: " ".join(map(str, line.entry.case.issues)),
    "arm": lambda line: line.entry.case.arm,
    "reference_for": lambda line: line.entry.case.reference_for or "",
    "allocations": lambda line: _counted(line, lambda step: step.count),
    "allocated_bytes": lambda line: _counted(line, lambda step: step.bytes),
    "device": lambda line: line.entry.run.device,
    "card": lambda line: card.name if (card := line.entry.run.host.card) else "",
    "throttled": lambda line: ", ".join(conditions.throttling(line.entry.row)),
    "other_processes": lambda line: conditions.other_processes(line.entry.row),
    "mean_ns": _mean_ns,
    "tail_ns": lambda line: line.summary and line.entry.row.task.timing.tail_ns,
    "profile": lambda line: line.entry.run.profile,
    "trial": lambda _: "",
    "caveats": _caveats,
    "disturbed": lambda line: line.disturbed,
}

LIMITS: Columns[Line] = {
    "page_faults": lambda line: line.faults,
    "fault_share": lambda line: line.fault_share,
    "floor_ns": lambda line: line.floor_ns,
    "peak_share": lambda line: line.peak and line.peak.share,
    "peak_bound": lambda line: line.peak.of if line.peak else "",
    "regime": lambda line: line.regime,
}

VERDICT: Columns[Finding] = {
    "suite": lambda found: found.entry.question.suite,
    "case": lambda found: found.entry.question.case.id,
    "threads": lambda found: found.entry.threads,
    "baseline_ns": lambda found: found.judgement and found.times_ns[0],
    "candidate_ns": lambda found: found.judgement and found.times_ns[1],
    "ratio": lambda found: found.judgement and found.ratio,
    "ci_low": lambda found: found.judgement and found.judgement.interval[0],
    "ci_high": lambda found: found.judgement and found.judgement.interval[1],
    "verdict": lambda found: found.verdict,
    "reason": lambda found: found.reason,
    "baseline_backend": lambda found: found.entry.question.backends[0],
    "candidate_backend": lambda found: found.entry.question.backends[1],
    "pairs": lambda found: len(found.judgement.pairs) if found.judgement else 0,
    "reference_ns": lambda found: found.reference_ns,
    "run": lambda found: found.entry.sides[0].run_name,
    "judged_by": lambda found: found.judged_by,
    "typical_ratio": lambda found: found.judgement and found.typical_ratio,
    "tail_ns": lambda found: found.judgement and found.entry.sides[1].row.task.timing.tail_ns,
}

OF_A_BENCH: Columns[Finding] = {
    "baseline_per_s": lambda found: found.per_second(0),
    "candidate_per_s": lambda found: found.per_second(1),
    "throughput_unit": lambda found: found.throughput_unit,
    "presence": lambda found: found.entry.row.bench.presence if found.entry.row.bench else "",
    "bench_source": lambda found: found.entry.row.bench.source if found.entry.row.bench else "",
}
"""They come last, so that the columns of a suite's comparison keep their places."""
