"""What is to be measured: a worker on its machine, a lane's rows, or a comparison's."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from ..build.builds import hash_of
from ..build.results import BuildResult, Failure
from ..catalog.config import Hardware
from ..model.base import Record, UserError
from ..model.comparison import BenchChange, Rule
from ..model.fingerprint import fingerprint
from ..model.listing import Listing
from ..model.places import LOCAL_PROFILE
from ..model.public import secrets_in
from ..model.run import Host
from ..model.task import CPUS_BESIDE_A_CARD, METHOD, Device, Lane, Task
from .process import Launch

Trust = Literal["key", "hello", "nothing"]
"""What shows that a stored row is current: its key alone, its worker's hello too, or nothing."""


class NodeSpec(Record):
    """What a job needs to describe and check its node."""

    cpus: tuple[int, ...] | None = None
    hardware: Hardware | None = None
    machine: str | None = None


class Machine(Record):
    host: Host
    device: Device = "cpu"
    failure: Failure | None = None
    """Why nothing can be measured on it."""
    node: NodeSpec | None = None
    """Set while `host` only stands for a node that a cluster has yet to choose."""
    allocated: bool = False
    """Whether it is the node that a cluster chose."""


class WorkerSpec(Record):
    """How to start a lane's worker, and what to record of it."""

    profile: str
    suite: str
    backend: str
    machine: Machine
    lane: Lane
    env: dict[str, str]
    timeout_s: float
    trial: bool
    command: tuple[str, ...] = ()
    shown_command: tuple[str, ...] = ()
    environment: str | None = None
    paths: dict[str, str] = Field(default_factory=dict)
    trust: Trust = "key"
    pinned: bool = False
    build: Path | None = None
    setup: Path | None = None
    download: Path | None = None
    """These three are results of earlier jobs. A worker with nothing to measure needs none."""

    @property
    def private(self) -> bool:
        """Whether its report is not a published one."""
        return self.trial or self.profile == LOCAL_PROFILE

    @property
    def secrets(self) -> list[str]:
        ours = self.environment is not None
        flags = built.build.flags if (built := self.built()) else ()
        return secrets_in(self.backend, self.env, () if ours else self.shown_command, flags)

    def built(self) -> BuildResult | None:
        return BuildResult.read(self.build) if self.build else None

    def launch(self, workers: int = 1) -> Launch:
        """So many `workers` will be alive at once."""
        host, threads, built = self.machine.host, self.lane.threads, self.built()
        if workers > 1 and host.card and host.card.exclusive:
            raise UserError(
                f"{host.card.name} is in the compute mode EXCLUSIVE_PROCESS, so workers cannot "
                "take turns on it. Use `run` without --paired, or set "
                "`nvidia-smi --compute-mode=DEFAULT`"
            )
        cpus = max(threads, CPUS_BESIDE_A_CARD) if host.card else threads
        return Launch(
            command=(str(built.worker),) if built else self.command,
            threads=threads,
            cpus=host.cpu_mask and host.cpu_mask[:cpus],
            env=self.env,
            timeout_s=self.timeout_s,
            card=host.card.uuid if host.card else None,
            paths=self.paths,
            pinned=self.pinned,
        )

    def worker_id(self) -> str | None:
        """Equal for two builds that give the same times. None unless it is a finished build."""
        if not (built := self.built()) or built.failure:
            return None
        return fingerprint(hash_of(built.worker), self.env, self.environment, self.lane.salt)

    def as_built(self) -> Self:
        """With the subject that the build turned out to have."""
        if not (built := self.built()):
            return self
        lane = self.lane.model_copy(update={"subject": built.subject})
        return self.model_copy(update={"lane": lane})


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
    rule: Rule = Field(default_factory=Rule)
    after: str | None = None
    fresh: bool = False
    rows_key: str | None = None
    """Stands for its rows, if those are known only once its sides are built."""

    @property
    def workers(self) -> list[WorkerSpec]:
        return [worker for match in self.matches for worker in match.workers]

    @property
    def key(self) -> str:
        """The name of each stored run of this comparison ends with this key."""
        first = self.workers[0]
        how = self.method, first.machine.host.settings
        if self.rows_key:
            return fingerprint(*how, self.rows_key, first.lane.id, METHOD)
        rows = [
            (asked, [w.lane.row_key(t).id for w, t in zip(match.workers, row.tasks, strict=True)])
            for match in self.matches
            for asked, row in match.rows.items()
        ]
        thresholds = {
            asked: row.threshold for match in self.matches for asked, row in match.rows.items()
        }
        return fingerprint(*how, sorted(rows), thresholds)

    def with_workers(self, change: Callable[[WorkerSpec], WorkerSpec]) -> Self:
        matches = tuple(
            match.model_copy(update={"workers": tuple(map(change, match.workers))})
            for match in self.matches
        )
        return self.model_copy(update={"matches": matches})
