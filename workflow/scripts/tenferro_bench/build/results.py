"""What a set-up or a build gives."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from ..model.base import Record, Unavailable, UserError
from ..model.run import Build
from ..model.task import Subject
from ..sources.instances import Download
from ..sources.trees import Tree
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

    @property
    def is_whole(self) -> bool:
        """Its files lie in the clone that it was first built from, which may be gone."""
        with suppress(UserError):
            return self.program.exists() and bool(self.tree.files())
        return False


class BuildResult(Record):
    build: Build
    worker: Path
    subject: Subject
    """It differs from the plan's if a fallback adapter was needed."""
    failure: Failure | None = None
    bench: BuiltBench | None = None
