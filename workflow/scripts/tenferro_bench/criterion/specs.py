"""What is asked of the builds of a repository's own benches, and what they give."""

from pathlib import Path

from ..build.cargo_settings import lowers_optimisation
from ..build.recipe import WAY_OF_BUILDING, build_directory_for
from ..build.toolchain import Toolchain
from ..model.base import Record
from ..model.comparison import BenchChange
from ..model.fingerprint import fingerprint
from ..model.run import Build
from ..sources.sources import Resolved
from .built import BenchBuild, BenchId


class BenchRecipe(Record):
    """All that decides what a source's benches are, known before anything is built."""

    resolved: Resolved
    features: tuple[str, ...]
    """Besides those that a target requires."""
    default_features: bool
    optimised: bool
    toolchain: Toolchain
    flags: tuple[str, ...]
    env: dict[str, str]
    build_env: dict[str, str]
    cargo_configs: tuple[str, ...]
    """The parts of the user's own that decide a build. Later ones take precedence."""
    code: str
    """The fingerprint of the crate that takes criterion's place."""
    debug_info: tuple[str, ...] | None = None
    """As in a suite's recipe."""

    @property
    def settings(self) -> str:
        """The fingerprint of all but the source."""
        how = self.model_dump(mode="json", exclude={"resolved", "toolchain"})
        return fingerprint(how, self.toolchain.key, WAY_OF_BUILDING)

    @property
    def key(self) -> str:
        source = self.resolved.source
        return fingerprint(source.release, source.commit, source.edits, self.settings)

    @property
    def build_directory(self) -> Path:
        return build_directory_for(self.toolchain, self.flags, self.build_env)

    def provenance(self, bench: str) -> Build:
        """Before it is built."""
        return Build(
            key=fingerprint(self.key, bench),
            source=self.resolved.source,
            features=self.features,
            default_features=self.default_features,
            optimised=self.optimised and not lowers_optimisation(self.flags, self.build_env),
            bench=bench,
        )


class BuildBenchesSpec(Record):
    recipes: tuple[BenchRecipe, ...]
    """The baseline's and the candidate's, or only one. A third, between them, is of a commit
    whose bench both should run."""
    patterns: tuple[str, ...]
    cases: tuple[str, ...]
    exclude: tuple[str, ...]
    timeout_s: float
    fallback: Toolchain | None
    """For both sides, if either's own cannot be installed. None if the config names one."""
    notes: tuple[str, ...]

    @property
    def key(self) -> str:
        return fingerprint([r.key for r in self.recipes], self.patterns, self.cases, self.exclude)


class BenchPair(Record):
    """The two builds that time some of a target's ids."""

    sides: tuple[BenchBuild, BenchBuild]
    change: BenchChange
    ids: tuple[BenchId, ...]


class BenchResult(Record):
    sides: tuple[BenchBuild, ...]
    """Each side's own version of a target. One that lacks it has a failure, `unsupported`."""
    pairs: tuple[BenchPair, ...]


class BenchesResult(Record):
    key: str
    """Its spec's, unless the sides fell back to another toolchain."""
    targets: dict[str, BenchResult]
    """By PACKAGE/TARGET."""
    notes: tuple[str, ...]

    @property
    def builds(self) -> list[BenchBuild]:
        own = (side for each in self.targets.values() for side in each.sides)
        pairs = (pair for each in self.targets.values() for pair in each.pairs)
        return [*own, *(side for pair in pairs for side in pair.sides)]

    @property
    def is_whole(self) -> bool:
        """Whether each build is still in the cache, and nothing failed that may work next time."""
        return all(
            side.worker.exists() and side.bench.is_whole and not side.bench.stopped
            if side.bench
            else side.failure and side.failure.status == "unsupported"
            for side in self.builds
        )
