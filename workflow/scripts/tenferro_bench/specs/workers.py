"""A worker, and the machine that it runs on."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from ..catalog.config import Hardware
from ..model.base import Record
from ..model.fingerprint import fingerprint
from ..model.places import LOCAL_PROFILE
from ..model.public import secrets_in
from ..model.run import Host
from ..model.task import Device, Lane
from ..provision.builds import hash_of
from .setup import BuildResult, Failure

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
    bench: BuildResult | None = None
    """In place of `build`, once a job knows the targets of a repository's benches."""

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
        return BuildResult.read(self.build) if self.build else self.bench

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
