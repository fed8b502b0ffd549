"""A report's entries with their figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...analysis.limits import beyond_peak
from ...analysis.statistics import Summary, summarise_row
from ...analysis.tail import mean_over_median
from ...model.listing import Route, base_route
from ...model.manifest import Entry, ReportSpec
from ...model.run import Row

_MOST_SHAPES = 4


@dataclass(frozen=True)
class Line:
    entry: Entry
    route: Route
    summary: Summary | None
    stands_beside: "Line | None" = None
    """The line of the case that this one is a reference for."""

    @classmethod
    def of(cls, entry: Entry, routes: dict[str, Route]) -> "Line":
        return cls(entry, routes.get(route_key(entry), Route()), summarise_row(entry.row))

    @cached_property
    def flag(self) -> str:
        row, peaks = self.entry.row, self.entry.run.peaks
        return beyond_peak(row, self.summary.median_ns, peaks) if self.summary else ""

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


def lines_of(spec: ReportSpec, entries: Sequence[Entry]) -> list[Line]:
    lines = [Line.of(entry, spec.routes) for entry in entries]
    firsts = {(line.entry.case.id, line.entry.threads): line for line in reversed(lines)}
    return [
        replace(line, stands_beside=firsts.get((case, line.entry.threads)))
        if (case := line.entry.case.reference_for)
        else line
        for line in lines
    ]


def route_key(entry: Entry) -> str:
    """A suite describes a backend that has no routes under the backend's own name."""
    return base_route(entry.row.task.route or entry.backend)
