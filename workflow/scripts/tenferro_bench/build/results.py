"""What a set-up or a build gives."""

from pathlib import Path
from typing import Literal, Self

from ..model.base import Record, Unavailable
from ..model.run import Build
from ..model.task import Subject
from ..sources.instances import Download
from .cargo import CompileError
from .crates import Crate
from .environments import Environment
from .julia import JuliaSetup
from .profilers import Inferno

Installable = Environment | JuliaSetup | Crate | Download | Inferno


class Failure(Record):
    """A set-up or build that fails still finishes its job, so that the report can say so."""

    status: Literal["failed", "unavailable", "unsupported"]
    reason: str
    """As it was printed. It is made fit to publish when a row is stored."""

    @classmethod
    def of(cls, error: Unavailable | CompileError) -> Self:
        if isinstance(error, Unavailable):
            return cls(status="unavailable", reason=str(error))
        return cls(status="failed", reason=f"the build failed: {error}")


class SetupResult(Record):
    failure: Failure | None = None


def failure_in(*setups: Path | None) -> Failure | None:
    """The first failure in the results of these set-ups."""
    return next(filter(None, (SetupResult.read(path).failure for path in setups if path)), None)


class BuildResult(Record):
    build: Build
    worker: Path
    subject: Subject
    """It differs from the plan's if a fallback adapter was needed."""
    failure: Failure | None = None
