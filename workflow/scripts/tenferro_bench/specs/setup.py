"""Set-ups, builds and unit tests."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from ..model.base import Record, Unavailable
from ..model.run import Build, Host
from ..model.task import Subject
from ..provision.cargo import CompileError
from ..provision.crates import Crate
from ..provision.environments import Environment
from ..provision.julia import JuliaSetup
from ..provision.profilers import Inferno
from ..provision.public import Download
from ..provision.recipe import Recipe
from ..provision.trees import Tree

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


class SetupSpec(Record):
    wanted: Installable = Field(discriminator="kind")


class SetupResult(Record):
    failure: Failure | None = None


def failure_in(*setups: Path | None) -> Failure | None:
    """The first failure in the results of these set-ups."""
    return next(filter(None, (SetupResult.read(path).failure for path in setups if path)), None)


class BenchId(Record):
    listed: str
    group: str


class BuiltBench(Record):
    """How `cargo bench` would start a bench, in a copy of its commit."""

    runner: tuple[str, ...]
    program: Path
    variables: dict[str, str]
    top: Path
    """The copy."""
    tree: Tree
    """What the build left there, besides `target`."""
    folder: Path
    """That of the bench's package, in which it runs."""
    target: Path
    apart: bool
    """Whether it was built in the copy, since it needs files of its build."""
    compiled: dict[str, tuple[str, ...]]
    """By local package, the repository's files that rustc read. The bench's own are under ``."""
    ids: tuple[BenchId, ...] = ()
    """In the order of its `main`."""
    stopped: str = ""
    """Why it may have more ids."""
    main_s: float = 0
    """How long its `main` takes when it times nothing."""


class BuildResult(Record):
    build: Build
    worker: Path
    subject: Subject
    """It differs from the plan's if a fallback adapter was needed."""
    failure: Failure | None = None
    bench: BuiltBench | None = None


class UnitTestsSpec(Record):
    side: str
    command: tuple[str, ...]
    recipe: Recipe | None
    """For tenferro, whose command runs in its source."""
    worker_command: tuple[str, ...]
    replaces: Path | None
    """The published outcome, if there is one to lose."""
    host: Host
    salt: str
    env: dict[str, str]
