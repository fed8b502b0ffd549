"""A report's entries with their figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...analysis.limits import Limits, PeakShare, beyond_peak, faults_per_call
from ...analysis.statistics import Summary, summarise_row
from ...analysis.tail import mean_over_median
from ...model.listing import Route, base_route
from ...model.manifest import Entry, ReportSpec
from ...model.run import Row
from ...model.text import grouped

Regime = Literal["latency", "throughput", ""]
"""Empty where no floor was measured, and the row is too short to tell without one."""

MOSTLY = 0.5
_MOST_SHAPES = 4
_MANY_FAULTS = 100
_ABOVE_ANY_FLOOR_NS = 1e6


@dataclass(frozen=True)
class Line:
    entry: Entry
    route: Route
    summary: Summary | None
    stands_beside: "Line | None" = None
    """The line of the case that this one is a reference for."""
    limits: Limits | None = None
    floor_ns: float | None = None
    """The time of the least call on its backend and route, for each operation in one call."""
    quickest_ns: float | None = None
    """That of the quickest call of any size, which the floor cannot exceed."""

    @classmethod
    def of(cls, entry: Entry, routes: dict[str, Route]) -> "Line":
        return cls(entry, routes.get(route_key(entry), Route()), summarise_row(entry.row))

    @cached_property
    def flag(self) -> str:
        row, peaks = self.entry.row, self.entry.run.peaks
        return beyond_peak(row, self.summary.median_ns, peaks) if self.summary else ""

    @cached_property
    def faults(self) -> float | None:
        """Page faults per call."""
        return faults_per_call(self.entry.row)

    @cached_property
    def fault_share(self) -> float | None:
        if not (self.limits and self.summary):
            return None
        return self.limits.fault_share(self.entry.row, self.summary.median_ns)

    @property
    def about_faults(self) -> str:
        """Empty unless they take most of its time, or are many and of an unknown cost."""
        if self.fault_share is None:
            many = self.faults and self.faults >= _MANY_FAULTS
            return f"{self.faults:,.0f} page faults per call" if many else ""
        return f"{self.fault_share:.0%} in page faults" if self.fault_share > MOSTLY else ""

    @property
    def fault_ns(self) -> float:
        """The part of its time that page faults are known to take."""
        return (self.fault_share or 0) * self.summary.median_ns if self.summary else 0

    @property
    def peak(self) -> PeakShare | None:
        if self.flag or not (self.limits and self.summary):
            return None
        return self.limits.peak_share(self.entry.row, self.summary.median_ns)

    @property
    def about_peak(self) -> str:
        return f"{peak.share:.0%} of peak {peak.of}" if (peak := self.peak) else ""

    @property
    def regime(self) -> Regime:
        """By its own time. A ratio's regime depends on the reference too."""
        if not self.summary:
            return ""
        part_ns = MOSTLY * self.summary.median_ns
        if self.floor_ns:
            return "latency" if self.floor_ns > part_ns else "throughput"
        most_ns = min(self.quickest_ns or math.inf, MOSTLY * _ABOVE_ANY_FLOOR_NS)
        return "throughput" if most_ns <= part_ns else ""

    @property
    def rare_cost(self) -> str:
        return rare_cost(self.entry.row)

    @property
    def memory_order(self) -> str:
        """Of its first input, as the library got it. Empty if the worker does not say."""
        run = self.entry.run
        stated = "col_major_contiguous" if run.build else run.worker and run.worker.layout
        inputs = self.entry.row.task.workload.inputs
        return (inputs[0].view if inputs else None) or stated or ""

    @property
    def status(self) -> str:
        return "NOISY" if self.summary and self.summary.noisy else self.entry.row.status

    @property
    def disturbed(self) -> bool:
        return bool(self.summary and self.summary.disturbed)

    @property
    def route_name(self) -> str:
        """The route that was really taken: none, for a backend that has none."""
        return self.entry.row.task.route or ""

    @property
    def provider(self) -> str:
        worker = self.entry.run.worker
        return (worker.provider or worker.library) if worker else ""

    @property
    def ops_per_batch(self) -> int | None:
        return self.entry.row.calls * self.entry.case.ops_per_call or None

    @property
    def family(self) -> str:
        """What its ratios are averaged under."""
        return self.entry.case.labels.family or self.entry.row.task.family

    def per_second(self, amount: int | None) -> float | None:
        return amount / self.summary.median_ns * 1e9 if amount and self.summary else None

    @property
    def op_ns(self) -> float | None:
        return self.summary.median_ns / self.entry.case.ops_per_call if self.summary else None


def rare_cost(row: Row) -> str:
    if not (factor := mean_over_median(row)):
        return ""
    return f"a rare cost puts the mean {factor - 1:.0%} above the median"


def shape_of(entry: Entry) -> str:
    """The suite's own words or else, unless all are alike, the shape of each of a few inputs."""
    label, inputs = entry.case.labels.shape, entry.row.task.workload.inputs
    shapes = ["×".join(map(str, each.shape)) or "scalar" for each in inputs]
    if len(set(shapes)) <= 1 or label != shapes[0]:
        return label
    return ", ".join(shapes) if len(shapes) <= _MOST_SHAPES else f"{len(shapes)} inputs"


def lines_of(
    spec: ReportSpec, entries: Sequence[Entry], floors: Sequence[Entry] = ()
) -> list[Line]:
    lines = in_context([Line.of(entry, spec.routes) for entry in (*entries, *floors)])
    del lines[len(entries) :]
    firsts = {(line.entry.case.id, line.entry.threads): line for line in reversed(lines)}
    return [
        replace(line, stands_beside=firsts.get((case, line.entry.threads)))
        if (case := line.entry.case.reference_for)
        else line
        for line in lines
    ]


def in_context(lines: Sequence[Line]) -> list[Line]:
    """Each with the limits of its host and the floor of its route, as all these lines show them.

    An operation that has a least call of its own takes that as its floor.
    """
    hosts = grouped((line for line in lines if line.op_ns), _device_of)
    quickest: dict[tuple[object, ...], float] = {}

    def keys_of(line: Line) -> list[tuple[object, ...]]:
        """For the least calls of its operation, for those of any, and for both at any size."""
        entry = line.entry
        route = entry.row.key.host, entry.backend, line.route_name, entry.threads
        least, alike = (*route, "least"), (*route, "any", entry.case.labels.operation)
        return [(*least, entry.row.task.workload.op), least, alike, route]

    for line in lines:
        if line.op_ns:
            for key in keys_of(line)[0 if line.entry.row.task.workload.is_least else 2 :]:
                quickest[key] = min(quickest.get(key, math.inf), line.op_ns)
    limits = {host: _limits_of(own) for host, own in hosts.items()}

    def placed(line: Line) -> Line:
        calls = line.entry.case.ops_per_call
        own, least, alike, of_any_size = (calls * quickest.get(key, 0) for key in keys_of(line))
        found = limits[_device_of(line)]
        # Another case's least call may have more to do than this call, or than others of its kind.
        floor_ns = min(own or min(least, alike), calls * (line.op_ns or 0)) or None
        return replace(line, limits=found, floor_ns=floor_ns, quickest_ns=of_any_size)

    return [placed(line) if line.op_ns else line for line in lines]


def _device_of(line: Line) -> tuple[str, str]:
    return line.entry.row.key.host, line.entry.run.device


def _limits_of(lines: Sequence[Line]) -> Limits | None:
    peaks = {line.entry.run_name: line.entry.run.peaks for line in lines}
    timed = ((e.entry.row, e.summary.median_ns) for e in lines if e.summary and not e.flag)
    return Limits.of(found, timed) if (found := list(filter(None, peaks.values()))) else None


def route_key(entry: Entry) -> str:
    """A suite describes a backend that has no routes under the backend's own name."""
    return base_route(entry.row.task.route or entry.backend)
