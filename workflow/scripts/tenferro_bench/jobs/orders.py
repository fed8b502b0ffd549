"""What the plan tells each job, and what the job leaves under work/ for the next.

Snakemake deletes a job's outputs before it runs. The things themselves are therefore kept
in the cache and the store, and the outputs are receipts that point at them.
"""

import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from ..catalog.config import Hardware
from ..measure.process import Launch, RowFailed, hello_of
from ..model.base import Record, Unavailable
from ..model.comparison import ComparisonSpec
from ..model.fingerprint import fingerprint
from ..model.manifest import ReportSpec
from ..model.places import RESULT, STATE, TRIAL, UNIT_TESTS
from ..model.public import public_hello, public_text, secrets_in
from ..model.run import Build, Hello, Host, RowRef
from ..model.task import CPUS_BESIDE_A_CARD, Device, Lane, Subject, Task
from ..provision.build_directory import CompileError
from ..provision.crates import Crate
from ..provision.environments import Environment
from ..provision.julia import JuliaSetup
from ..provision.public import Download
from ..provision.recipe import Recipe
from ..store.manifests import is_comparison, is_matrix

_LONGEST_REASON = 1000

Installable = Environment | JuliaSetup | Crate | Download

Trust = Literal["key", "hello", "nothing"]
"""What shows that a stored row is current: its key alone, its worker's hello too, or nothing."""


class Failure(Record):
    """A set-up or build that fails still finishes its job, so that the report can say so."""

    status: Literal["failed", "unavailable"]
    reason: str

    @classmethod
    def of(cls, error: Unavailable | CompileError) -> Self:
        if isinstance(error, Unavailable):
            return cls(status="unavailable", reason=shortened(error))
        return cls(status="failed", reason=f"the build failed: {shortened(error)}")


def shortened(message: object) -> str:
    """Fit to be a stored row's reason."""
    return public_text(str(message))[:_LONGEST_REASON]


class SetupOrder(Record):
    wanted: Installable = Field(discriminator="kind")


class SetupReceipt(Record):
    failure: Failure | None = None


class BuildOrder(Record):
    recipe: Recipe
    setups: tuple[Path, ...]


class BuildReceipt(Record):
    build: Build
    worker: Path
    subject: Subject
    """Another than the plan expected, if a fallback adapter was needed."""
    failure: Failure | None = None


class NodeOrder(Record):
    """What a job needs to size up its node."""

    cpus: tuple[int, ...] | None = None
    hardware: Hardware | None = None


class Machine(Record):
    host: Host
    device: Device = "cpu"
    failure: Failure | None = None
    """Why nothing can be measured on it."""
    node: NodeOrder | None = None
    """Set while `host` only stands for a node that a cluster has yet to choose."""


class WorkerOrder(Record):
    """How to start a lane's worker, and what to record of it."""

    profile: str
    suite: str
    backend: str
    machine: Machine
    lane: Lane
    command: tuple[str, ...]
    shown_command: tuple[str, ...]
    environment: str | None
    build: Path | None
    setup: Path | None
    download: Path | None
    env: dict[str, str]
    paths: dict[str, str]
    timeout_s: float
    trust: Trust
    pinned: bool
    private: bool
    """Whether its report is not a published one."""

    @property
    def secrets(self) -> list[str]:
        ours = self.environment is not None
        flags = built.build.flags if (built := self.built()) else ()
        return secrets_in(self.backend, self.env, () if ours else self.shown_command, flags)

    def launch(self) -> Launch:
        host, threads, built = self.machine.host, self.lane.threads, self.built()
        cpus = max(threads, CPUS_BESIDE_A_CARD) if host.card else threads
        return Launch(
            command=(str(built.worker),) if built else self.command,
            threads=threads,
            cpus=host.cpu_mask and host.cpu_mask[:cpus],
            env=self.env,
            timeout_s=self.timeout_s,
            build=built.build.key if built else None,
            card=host.card.uuid if host.card else None,
            paths=self.paths,
            pinned=self.pinned,
        )

    def hello(self) -> Hello | None:
        """Starts the worker to ask. None if it does not answer, or belongs on a cluster's node."""
        if not (self.machine.failure or self.machine.node):
            with suppress(RowFailed, Unavailable):
                return public_hello(hello_of(self.launch()), self.secrets)
        return None

    def needs(self) -> list[Path]:
        return list(filter(None, [self.build, self.setup, self.download]))

    def built(self) -> BuildReceipt | None:
        return BuildReceipt.model_validate_json(self.build.read_bytes()) if self.build else None

    def as_built(self) -> Self:
        """With the subject that the build turned out to have."""
        if not (built := self.built()):
            return self
        return self.model_copy(
            update={"lane": self.lane.model_copy(update={"subject": built.subject})}
        )


class MeasureOrder(Record):
    worker: WorkerOrder
    tasks: tuple[Task, ...]
    after: str | None
    """Only runs after this stamp may be reused."""


class MeasureReceipt(Record):
    rows: dict[str, RowRef]
    """By the id of the key that was asked for."""
    seals: dict[str, str | None]
    settled: bool
    hellos: tuple[Hello | None, ...]


class LaneOrder(Record):
    backend: str
    threads: int
    receipt: Path
    keys: dict[str, str]
    """By case id."""


class AggregateOrder(Record):
    spec: ReportSpec
    lanes: tuple[LaneOrder, ...]


class MatchOrder(Record):
    """Two workers that meet, at one thread count."""

    workers: tuple[WorkerOrder, WorkerOrder]
    tasks: dict[str, tuple[Task, Task]]


class CompareOrder(Record):
    method: str
    """The fingerprint of how its rows are measured and judged."""
    place: str
    """Where below data/results its runs go."""
    matches: tuple[MatchOrder, ...]
    budget_s: float | None
    after: str | None

    @property
    def workers(self) -> list[WorkerOrder]:
        return [worker for match in self.matches for worker in match.workers]

    @property
    def key(self) -> str:
        """Ends the name of each stored run that answers it."""
        rows = [
            (
                asked,
                [
                    worker.lane.row_key(task).id
                    for worker, task in zip(match.workers, tasks, strict=True)
                ],
            )
            for match in self.matches
            for asked, tasks in match.tasks.items()
        ]
        return fingerprint(self.method, sorted(rows))

    def with_workers(self, change: Callable[[WorkerOrder], WorkerOrder]) -> Self:
        matches = tuple(
            match.model_copy(update={"workers": tuple(map(change, match.workers))})
            for match in self.matches
        )
        return self.model_copy(update={"matches": matches})


class RunsReceipt(Record):
    seals: dict[str, str | None]
    """By the name of each stored run that answers the order."""
    settled: bool
    hellos: tuple[Hello | None, ...]


class CalibrateOrder(Record):
    comparison: CompareOrder
    runs: int
    unpaired: bool


class AllocationOrder(Record):
    jobs: tuple[Path, ...]
    """The outputs of the timing jobs that share one node, in order."""
    resources: dict[str, int | str]
    """By the names that Snakemake's Slurm executor reads."""


class UnitTestsOrder(Record):
    side: str
    command: tuple[str, ...]
    recipe: Recipe | None
    """For tenferro, whose command runs in its source."""
    setups: tuple[Path, ...]
    host: Host
    env: dict[str, str]


class VerdictsOrder(Record):
    spec: ComparisonSpec
    receipt: Path
    references: dict[str, tuple[LaneOrder, ...]] = Field(default_factory=dict)
    """By suite."""
    stand_ins: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By suite and case, the reference's own case that is `reference_for` it."""


REPORT_SUFFIXES = (".json", ".csv", ".svg", ".md")
"""In the order of writing: the page comes last, so that what it links to is there."""

COMPARISON_SUFFIXES = (".comment.md", *REPORT_SUFFIXES)


def suffixes_of(report: Path) -> tuple[str, ...]:
    if report.match(f"{TRIAL}/*/calibrate/*/*/*"):
        return (".md",)
    if report.parent.name == UNIT_TESTS:
        return (".yaml", ".txt")
    if is_matrix(report):
        return (".json", ".csv", ".md")
    return COMPARISON_SUFFIXES if is_comparison(report) else REPORT_SUFFIXES


def rule_of(output: Path) -> str:
    """Of an output under work/."""
    return {"setup": "setup_extern", "render_matrix": "render"}.get(
        output.parts[1], output.parts[1]
    )


def failure_of(setup: Path | None) -> Failure | None:
    return SetupReceipt.model_validate_json(setup.read_bytes()).failure if setup else None


def order_path(output: Path) -> Path:
    return output.with_suffix(".order")


def log_path(output: Path) -> Path:
    """As the rules declare it. Nothing but reports goes under result/."""
    if output.is_relative_to(RESULT):
        output = STATE / "logs" / output.relative_to(RESULT)
    return output.with_suffix(".log")


def log_failure(output: Path) -> None:
    """Adds the exception that is being handled to the job's log, if the disk has room."""
    with suppress(OSError), log_path(output).open("a", encoding="utf-8") as log:
        traceback.print_exc(file=log)
