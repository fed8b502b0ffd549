"""A report before it is rendered: which stored rows it shows, and under which names."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from .base import Record
from .listing import Listing, Route, matches
from .run import Row, RowRef, Run

Column = Literal[
    "case_id",
    "case",
    "operation",
    "route",
    "route_summary",
    "dtype",
    "shape",
    "layout",
    "workflow",
    "threads",
    "provider",
    "ops_per_batch",
    "batch_ms",
    "workflow_ns",
    "median_ns",
    "median",
    "iqr_ns",
    "iqr",
    "interval",
    "cov",
    "chain_ns",
    "status",
    "group",
    "benchmark",
    "instance",
    "phase",
    "backends",
    "ratio",
    "quartiles",
    "pattern",
    "problem",
    "label",
    "matrix",
    "product",
    "workload",
    "execution",
    "policy",
    "workers",
    "calls",
    "total_ms",
    "total_iqr_ms",
    "op_ns",
    "op_iqr_ns",
    "p90",
    "maximum",
    "check",
    "issues",
    "arm",
    "backend",
    "reference_for",
    "allocations",
]

UNKNOWN_TRIAL = "it was measured for a trial"


class Section(Record):
    """One table of a report."""

    title: str
    about: str = ""
    columns: tuple[Column, ...] = ("case", "threads", "median", "iqr", "interval", "cov", "status")
    overview: bool = False
    """Whether a table of the backends side by side comes first."""


class KnownFailure(Record):
    backend: str
    version: str
    """A release, the start of a commit, or the version in a worker's hello."""
    cases: tuple[str, ...]
    reason: str


def known_among(
    failures: Iterable[KnownFailure], rows: Collection[tuple[str, str]]
) -> tuple[KnownFailure, ...]:
    """The failures that match one of `rows`, each of which is a backend and a case id."""
    found = []
    for known in failures:
        ids = [case_id for backend, case_id in rows if backend == known.backend]
        if cases := [p for p in known.cases if any(matches(case_id, p) for case_id in ids)]:
            found.append(known.model_copy(update={"cases": tuple(cases)}))
    return tuple(found)


class Covered(Record):
    """How much of a suite a report has."""

    suite: str
    coverage: str
    cases: int
    all_cases: int


class ReportSpec(Record):
    """All of a report but its rows."""

    path: str
    profile: str
    suite: str
    title: str
    about: str
    sections: dict[str, Section]
    routes: dict[str, Route]
    cases: tuple[Listing, ...]
    headings: dict[str, str] = Field(default_factory=dict)
    """By backend, what its column's heading says besides its name."""
    backends: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """The backends that may be unavailable with no harm to the run."""
    trial: tuple[str, ...] = ()
    """Why the report is not a published one."""
    notes: tuple[str, ...] = ()
    known_failures: tuple[KnownFailure, ...] = ()
    covered: tuple[Covered, ...] = ()


class LaneRows(Record):
    backend: str
    threads: int
    rows: dict[str, RowRef] = Field(default_factory=dict)
    """By case id."""


class Manifest(Record):
    format: Literal[1]
    spec: ReportSpec = Field(alias="outline")
    lanes: tuple[LaneRows, ...]

    def runs(self) -> list[str]:
        return sorted({ref.run for lane in self.lanes for ref in lane.rows.values()})


@dataclass(frozen=True)
class Entry:
    """One line of a report: a case with its stored row."""

    case: Listing
    backend: str
    threads: int
    row: Row
    run: Run
    run_name: str
