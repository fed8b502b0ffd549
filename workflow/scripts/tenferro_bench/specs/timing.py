"""The jobs that take times."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from pydantic import Field

from ..model.base import Record
from ..model.comparison import BenchChange
from ..model.fingerprint import fingerprint
from ..model.listing import Listing
from ..model.places import write_atomically
from ..model.run import Goal, Hello, RowRef
from ..model.task import METHOD, Task
from .benches import BenchesResult, BenchRows
from .setup import Failure
from .workers import WorkerSpec


class MeasureSpec(Record):
    worker: WorkerSpec
    tasks: tuple[Task, ...]
    cases: tuple[Listing, ...]
    """One per task."""
    after: str | None
    """Only runs after this stamp may be reused."""
    wait_s: float
    again: tuple[str, ...] = ()
    """If any are given, `after` holds only for these rows, which it shares with a forced lane."""
    paired_for: str | None = None
    """Its suite, if the backends take turns."""
    retry_disturbed: bool = False


class MeasurePairedSpec(Record):
    lanes: tuple[MeasureSpec, ...]
    """One per backend, all at one thread count."""
    goal: Goal


class PairedTask(Record):
    suite: str
    case: Listing
    tasks: tuple[Task, Task]
    bench: BenchChange | None = None
    failures: tuple[Failure | None, Failure | None] = (None, None)
    """For a side that is known to have no time."""
    threshold: float = 0


class MatchSpec(Record):
    """The two workers that are compared at one thread count."""

    workers: tuple[WorkerSpec, WorkerSpec]
    rows: dict[str, PairedTask]
    """By the id under which the report asks for each."""


class CompareSpec(Record):
    method: str
    """The fingerprint of how its rows are measured and judged."""
    place: str
    """Where below data/results its runs go."""
    matches: tuple[MatchSpec, ...]
    budget_s: float | None
    after: str | None = None
    fresh: bool = False
    benches: BenchRows | None = None

    @property
    def workers(self) -> list[WorkerSpec]:
        return [worker for match in self.matches for worker in match.workers]

    @property
    def key(self) -> str:
        """The name of each stored run of this comparison ends with this key."""
        first = self.workers[0]
        how = self.method, first.machine.host.settings
        if self.benches:
            return fingerprint(*how, self.benches.key, first.lane.id, METHOD)
        rows = [
            (asked, [w.lane.row_key(t).id for w, t in zip(match.workers, row.tasks, strict=True)])
            for match in self.matches
            for asked, row in match.rows.items()
        ]
        thresholds = {
            asked: row.threshold for match in self.matches for asked, row in match.rows.items()
        }
        return fingerprint(*how, sorted(rows), thresholds)

    def as_built(self) -> Self:
        """With the adapters, or the toolchains, that the builds turned out to need."""
        if not (self.benches and self.benches.built):
            return self.with_workers(WorkerSpec.as_built)
        benches = self.benches.model_copy(
            update={"builds": BenchesResult.read(self.benches.built).key}
        )
        return self.model_copy(update={"benches": benches})

    def with_workers(self, change: Callable[[WorkerSpec], WorkerSpec]) -> Self:
        matches = tuple(
            match.model_copy(update={"workers": tuple(map(change, match.workers))})
            for match in self.matches
        )
        return self.model_copy(update={"matches": matches})


class CalibrateSpec(Record):
    comparison: CompareSpec
    runs: int
    unpaired: bool


TimingSpec = MeasureSpec | MeasurePairedSpec | CompareSpec | CalibrateSpec


class AllocationSpec(Record):
    jobs: tuple[TimingSpec, ...]
    """Those that share one node, in order."""
    resources: dict[str, int | str]
    """By the names that Snakemake's Slurm executor reads."""


class TimingResult(Record):
    checksums: dict[str, str | None]
    """By the name of each stored run that answers the spec."""
    hellos: tuple[Hello | None, ...]
    settled: bool
    """Whether the next command may reuse it."""
    rows: dict[str, RowRef] = Field(default_factory=dict)
    """Of a lane, by the id of the key that was asked for."""
    disturbed: bool = False
    """Whether any of those rows is disturbed."""
    paired_for: str | None = None
    """As in its spec."""


def write_results(output: Path, *results: TimingResult) -> None:
    """A line for each lane or comparison, of one job or of all those of an allocation."""
    write_atomically(output, "".join(f"{result.model_dump_json()}\n" for result in results))


def read_results(*paths: Path) -> list[TimingResult]:
    lines = (line for path in paths for line in path.read_bytes().splitlines())
    return list(map(TimingResult.model_validate_json, lines))
