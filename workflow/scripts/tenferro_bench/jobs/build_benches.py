"""Rule `build_benches`: compiles the chosen criterion targets of each side, and lists their ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from .. import console
from ..catalog.spelling import suggest
from ..model.base import Unavailable, UserError
from ..model.places import write_atomically
from ..model.task import Subject
from ..provision.benches.build import build_bench, refuse_an_old_compiler
from ..provision.benches.recipe import BenchRecipe
from ..provision.benches.source import BenchSource, Overlay
from ..provision.benches.targets import BenchTarget
from ..provision.build_directory import hold_build_directory
from ..provision.cargo import CompileError
from ..provision.recipe import cached_build
from ..specs.benches import BenchesResult, BenchResult, BuildBenchesSpec
from ..specs.setup import BuildResult, Failure, failure_in

_NO_TARGET = Failure(status="unsupported", reason="it has no such target")
_OTHER_HARNESS = Failure(status="unsupported", reason="this target does not use criterion")


def run(log_file: Path, output: Path, spec_file: Path, *setups: Path) -> None:
    spec = BuildBenchesSpec.read(spec_file)
    with (
        log_file.open("a+b", buffering=0) as log,
        hold_build_directory(spec.recipes[0].build_directory),
    ):
        sides = [_Side(recipe, spec, log, failure_in(*setups)) for recipe in spec.recipes]
        names = _chosen(sides, spec)
        # All of one side's targets are built in a row, so that cargo compiles its library once.
        built = [{name: side.build(name) for name in names} for side in reversed(sides)][::-1]
        targets = {name: _compared(name, sides, [own[name] for own in built]) for name in names}
    usable = {name: result for name, result in targets.items() if _may_use_criterion(result)}
    if unfit := [p for p in spec.patterns if not any(_named(sides, n, p, spec) for n in usable)]:
        raise UserError(f"bench: {unfit[0]} does not use criterion, and so was not started")
    failures = [side.failure for result in usable.values() for side in result.sides]
    if any(failure and failure.status == "failed" for failure in failures):
        console.say(f"A build failed; cargo's output is in {log_file}")
    write_atomically(output, BenchesResult(targets=usable).model_dump_json())


class _Side:
    def __init__(
        self, recipe: BenchRecipe, spec: BuildBenchesSpec, log: BinaryIO, failure: Failure | None
    ) -> None:
        self.source, self.failure = BenchSource(recipe), failure
        self._log, self._timeout_s = log, spec.timeout_s
        self.targets: dict[str, BenchTarget] = {}
        try:
            if not failure:
                self.targets = {target.id: target for target in self.source.targets}
        except (Unavailable, CompileError) as error:
            self.failure = self._failure_of(error)

    def _failure_of(self, error: Unavailable | CompileError) -> Failure:
        if isinstance(error, CompileError):
            refuse_an_old_compiler(error, self.source.recipe)
        return Failure.of(error)

    def build(self, name: str, overlay: Overlay | None = None) -> BuildResult:
        failure, bench = self.failure or _NO_TARGET, None
        if target := self.targets.get(name):
            try:
                bench = build_bench(self.source, target, self._log, self._timeout_s, overlay)
                failure = _OTHER_HARNESS
            except (Unavailable, CompileError) as error:
                failure = Failure.of(error) if overlay else self._failure_of(error)
        if bench and bench.ids is not None:
            subject = Subject(core=bench.build.key)
            return BuildResult(build=bench.build, worker=bench.worker, subject=subject, bench=bench)
        build = self.source.recipe.provenance(name)
        worker = cached_build(build.key) / "worker"
        return BuildResult(
            build=build, worker=worker, subject=Subject(core=build.key), failure=failure
        )


def _named(sides: Sequence[_Side], name: str, pattern: str, spec: BuildBenchesSpec) -> bool:
    targets = [side.targets[name] for side in sides if name in side.targets]
    return name == pattern or any(t.answers_to(pattern, spec.recipes[0].features) for t in targets)


def _chosen(sides: Sequence[_Side], spec: BuildBenchesSpec) -> list[str]:
    """The targets' names. If a side's cannot be read, an unmatched pattern is kept as a name."""
    known = {name: target for side in sides for name, target in side.targets.items()}
    names: dict[str, None] = {}
    for pattern in spec.patterns:
        found = [name for name in sorted(known) if _named(sides, name, pattern, spec)]
        if not (found or any(side.failure for side in sides)):
            spellings = {n if "/" in pattern else t.name for n, t in known.items()}
            hint = suggest(pattern, spellings) if known else "; the source has none"
            raise UserError(f"bench: no criterion target matches {pattern!r}{hint}")
        names |= dict.fromkeys(found or [pattern])
    targets = [side.targets[name] for side in sides for name in names if name in side.targets]
    unused = [
        f for f in spec.recipes[0].features if not any(t.features_among([f]) for t in targets)
    ]
    if targets and unused:
        hint = suggest(unused[0], {name for target in targets for name in target.package_features})
        raise UserError(f"features: no package of these benches has {unused[0]!r}{hint}")
    return list(names)


def _compared(name: str, sides: Sequence[_Side], own: Sequence[BuildResult]) -> BenchResult:
    """Where the bench itself differs, the candidate's is built on the baseline too."""
    baseline, candidate = own[0], own[-1]
    result = BenchResult(sides=tuple(own))
    if baseline.bench and not baseline.bench.stopped:
        result = result.model_copy(update={"baseline_ids": baseline.bench.ids})
    elif baseline.failure in (_NO_TARGET, _OTHER_HARNESS):
        result = result.model_copy(update={"baseline_ids": ()})
    before, after = sides[0].targets.get(name), sides[-1].targets.get(name)
    if not (before and after and candidate.bench) or before.own_files == after.own_files:
        return result
    if before.main == after.main:
        shared = sides[0].build(name, Overlay(after, sides[-1].source.copy))
        if shared.bench or (shared.failure and shared.failure.status == "unavailable"):
            return result.model_copy(update={"sides": (shared, candidate), "source": "candidate"})
    return result.model_copy(update={"source": "changed"})


def _may_use_criterion(result: BenchResult) -> bool:
    return any(side.failure not in (_NO_TARGET, _OTHER_HARNESS) for side in result.sides)
