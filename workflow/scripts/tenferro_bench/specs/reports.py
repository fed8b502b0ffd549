"""The jobs that join stored rows to a report's cases."""

from pathlib import Path

from ..model.base import Record
from ..model.comparison import ComparisonSpec
from ..model.manifest import LaneRows, ReportSpec
from .timing import TimingResult


class LaneSpec(Record):
    suite: str
    backend: str
    threads: int
    keys: dict[str, str]
    """By case id, the id of its row's key."""

    def join(self, result: TimingResult) -> LaneRows:
        rows = {case_id: result.rows[key] for case_id, key in self.keys.items()}
        return LaneRows(backend=self.backend, threads=self.threads, rows=rows)


class AggregateSpec(Record):
    report: ReportSpec
    lanes: tuple[LaneSpec, ...]


class AggregatePairsSpec(Record):
    report: ComparisonSpec
    references: tuple[LaneSpec, ...] = ()
    """The reference backend's lanes. A row is listed under the case that it is shown with."""
    explained: Path | None = None
    """The result of the rule `explain`."""
