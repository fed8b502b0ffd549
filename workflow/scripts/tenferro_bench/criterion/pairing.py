"""Builds both sides' benches, and chooses for each id two builds that do the same work."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

from .. import console
from ..build import releases
from ..build.cargo import CompileError
from ..build.recipe import cached_build
from ..build.results import Failure
from ..build.shared_folder import hold_build_directory
from ..catalog.spelling import suggest
from ..measure.process import Launch
from ..model.base import Unavailable, UserError
from ..model.comparison import BenchChange
from ..model.listing import Labels, Listing, patterns_in
from ..model.public import secrets_in
from ..model.task import Subject
from ..model.text import distinct
from . import runs
from .build import OtherHarness, build_bench
from .built import BenchBuild, BenchId, BuiltBench
from .ownership import Bench, Transplant
from .recipes import both_pinned
from .specs import BenchesResult, BenchPair, BenchRecipe, BenchResult, BuildBenchesSpec
from .targets import Repository, choose, left_out_for

NO_TARGET = Failure(status="unsupported", reason="it has no such target")
_NEWER_RUST = re.compile(
    r"requires rustc (1\.\d+)|error\[E0554\]|error\[E0658\]: use of unstable library feature"
    r"|feature `edition\d+` is required|this version of Cargo is older|lock file version"
    r"|requires a nightly version|only accepted on the nightly compiler"
)


def listing_of(bench: BenchId) -> Listing:
    labels = Labels(operation=bench.listed, dtype="", shape="", layout="", group=bench.group)
    return Listing(id=bench.listed, section="", route=None, labels=labels)


def build_all(spec: BuildBenchesSpec, log: BinaryIO) -> BenchesResult:
    spec, missing = _with_a_compiler(spec)
    sides = [_Side(recipe, spec, log, missing) for recipe in spec.recipes]
    names, notes = list(spec.patterns), list[str]()
    if known := [side.repository for side in sides if side.repository]:
        names, notes = choose(known, spec.patterns, spec.recipes[0].features)
    # All of one side's targets are built in a row, so that cargo compiles its library once.
    built = [{name: side.own(name) for name in names} for side in reversed(sides)][::-1]
    others = {n: f for n in names if (f := _other_harness(n, [own[n] for own in built]))}
    if others.keys() == set(names):
        raise UserError(f"bench: {'; '.join(others.values())}")
    versions = {name: [own[name] for own in built] for name in names if name not in others}
    chosen = _chosen_ids(spec, [each for own in versions.values() for each in own])
    targets = {}
    for name, own in versions.items():
        ids = [each for each in distinct(i for v in reversed(own) for i in v.ids) if each in chosen]
        if len(own) > 2:
            own = _with_the_bench_of(own[1], (own[0], own[2]), ids)
        pairs = _Pairing(own[0], own[-1], ids).pairs()
        targets[name] = BenchResult(sides=tuple(each.result for each in own), pairs=tuple(pairs))
    left_out = (f"Left out: {note}" for note in (*notes, *others.values()))
    return BenchesResult(key=spec.key, targets=targets, notes=(*spec.notes, *left_out))


def _with_a_compiler(spec: BuildBenchesSpec) -> tuple[BuildBenchesSpec, Failure | None]:
    """If a side's own toolchain cannot be installed, both take the fallback."""
    try:
        for recipe in spec.recipes:
            recipe.toolchain.install()
    except Unavailable as error:
        if not spec.fallback or all(each.toolchain == spec.fallback for each in spec.recipes):
            return spec, Failure.of(error)
        recipes = tuple(
            each.model_copy(update={"toolchain": spec.fallback}) for each in spec.recipes
        )
        note = both_pinned(
            f"the toolchain of {recipe.resolved.source.describe()} cannot be installed"
        )
        return _with_a_compiler(spec.model_copy(update={"recipes": recipes, "notes": (note,)}))
    return spec, None


def _other_harness(name: str, versions: Sequence["_Version"]) -> str | None:
    failures = [each.result.failure for each in versions]
    if not all(failure and failure.status == "unsupported" for failure in failures):
        return None
    return next((f.reason for f in failures if f and f != NO_TARGET), f"{name} is no target")


def _with_the_bench_of(
    donor: "_Version", sides: Sequence["_Version"], ids: Sequence[BenchId]
) -> list["_Version"]:
    """Both sides with the donor's bench or, if it does not serve them both, as they are."""
    found, survey = [], donor.survey(ids)
    for own in sides:
        if donor.bench and own.repository:
            read = survey.read | own.survey(ids).read
            transplant = Transplant(donor.bench, own.repository, own.bench, read)
            if transplant.is_needed:
                own = own.side.build(own.name, transplant.result(with_unclear=False))
        if not (
            _is_unavailable(own) or own.survey(ids).throughputs.keys() >= survey.throughputs.keys()
        ):
            return list(sides)
        found.append(own)
    return found


def _chosen_ids(spec: BuildBenchesSpec, versions: Sequence["_Version"]) -> set[BenchId]:
    known = {each: listing_of(each) for version in versions for each in version.ids}
    names, found = {each.listed for each in known}, {}
    for key, typed in (("cases", spec.cases), ("exclude", spec.exclude)):
        patterns = patterns_in(typed, names)
        found[key] = {each for each, case in known.items() if any(map(case.answers_to, patterns))}
        typos = [p for p in patterns if not any(case.answers_to(p) for case in known.values())]
        if typos and not any(version.may_have_more for version in versions):
            hint = suggest(typos[0], names) or "; `list --bench` shows the ids"
            problem = f"{key}: no id of these benches matches {typos[0]!r}{hint}"
            if key == "cases":
                raise UserError(problem)
            console.say(f"warning: {problem}")  # The config may leave out an id of another target.
    return (found["cases"] if spec.cases else set(known)) - found["exclude"]


class _Side:
    def __init__(
        self, recipe: BenchRecipe, spec: BuildBenchesSpec, log: BinaryIO, failure: Failure | None
    ) -> None:
        self._spec, self.log, self._failure = spec, log, failure
        self.recipe, self.repository = recipe, None
        try:
            if not failure:
                with hold_build_directory(recipe.build_directory):
                    tree = releases.tree_of(
                        recipe.resolved, recipe.toolchain, recipe.build_directory
                    )
                self.repository = Repository(tree)
                self.recipe = recipe.model_copy(
                    update={"resolved": releases.described(recipe.resolved, tree)}
                )
        except (Unavailable, CompileError) as error:
            self._failure = Failure.of(error)
        if self.repository and not self.repository.is_readable:
            self._failure = Failure(status="failed", reason="its Cargo.toml is not valid TOML")

    def launch(self, bench: BuiltBench) -> Launch:
        return bench.launch(None, self.recipe.env, self._spec.timeout_s)

    def own(self, name: str) -> "_Version":
        found = self.build(name, self.repository)
        if (failure := found.result.failure) and failure.status == "failed":
            self._refuse_an_old_compiler(failure.reason)
            console.say(f"{name} of {self.recipe.resolved.source.describe()} does not build")
        return found

    def build(self, name: str, repository: Repository | None) -> "_Version":
        failure = self._failure or NO_TARGET
        if not self._failure and repository and (target := repository.targets.get(name)):
            try:
                if target.other_harness:
                    raise OtherHarness(target.other_harness)
                result = build_bench(self.recipe, repository, target, self.log)
                assert result.bench
                secrets = secrets_in("", self.recipe.env, (), ())
                bench = runs.with_ids(result.bench, self.launch, secrets, self.log)
                return _Version(self, name, result.model_copy(update={"bench": bench}), repository)
            except OtherHarness as other:
                failure = Failure(status="unsupported", reason=left_out_for(name, str(other)))
            except (Unavailable, CompileError) as error:
                failure = Failure.of(error)
        build = self.recipe.provenance(name)
        worker, subject = cached_build(build.key) / "worker", Subject(core=build.key)
        result = BenchBuild(build=build, worker=worker, subject=subject, failure=failure)
        return _Version(self, name, result, repository)

    def _refuse_an_old_compiler(self, message: str) -> None:
        """Such a failure says nothing of the commit, and a setting mends it."""
        if wanted := [found[1] for found in _NEWER_RUST.finditer(message)]:
            version = max(filter(None, wanted), key=lambda text: int(text[2:]), default="nightly")
            raise UserError(
                f"{self.recipe.resolved.source.describe()} needs another Rust than "
                f"{self.recipe.toolchain.version()}. In a config file, set `rust.toolchain` to "
                f"{version}, or to another version, name or folder of a toolchain.\n{message}"
            )


@dataclass
class _Version:
    """A target on one side, as that side's own source has it or with the other side's bench."""

    side: _Side
    name: str
    result: BenchBuild
    repository: Repository | None

    def __post_init__(self) -> None:
        self._survey: runs.Survey | None = None

    @property
    def ids(self) -> tuple[BenchId, ...]:
        return self.result.bench.ids if self.result.bench else ()

    @property
    def may_have_more(self) -> bool:
        bench, failure = self.result.bench, self.result.failure
        return bool((bench and bench.stopped) or (failure and failure.status != "unsupported"))

    @cached_property
    def bench(self) -> Bench | None:
        if not (self.result.bench and self.repository):
            return None
        return Bench(
            self.repository, self.repository.targets[self.name], self.result.bench.compiled
        )

    def survey(self, ids: Sequence[BenchId]) -> runs.Survey:
        """It is always asked of the same ids."""
        if not self._survey:
            self._survey = runs.Survey({}, {}, set())
            if bench := self.result.bench:
                own = [each.listed for each in self.ids if each in ids]
                self._survey = runs.survey(bench, self.side.launch(bench), own, self.side.log)
        return self._survey


class _Pairing:
    def __init__(self, baseline: _Version, candidate: _Version, ids: Sequence[BenchId]) -> None:
        self._own, self._ids = (baseline, candidate), ids
        self._made: dict[tuple[int, bool], _Version | None] = {}

    def pairs(self) -> list[BenchPair]:
        """An id comes twice if files of unclear ownership differ: with each side's own version of
        those, and with one version for both."""
        transplant = self._transplants[0] or self._transplants[1]
        unclear = tuple(transplant.files["unclear"]) if transplant else ()
        found = list(self._choose(with_unclear=False))
        if not unclear:
            return self._grouped(found, BenchChange())
        shared = [each for each in self._choose(with_unclear=True) if each[2] != "changed"]
        judged = {each[0] for each in shared}
        if any(self._throughputs_differ(*each[:2]) for each in found):  # They are inputs, then.
            return self._grouped([*shared, *self._as_changed(found, but=judged)], BenchChange())
        apart = [
            *(each for each in found if each[0] in judged),
            *self._as_changed(found, but=judged),
        ]
        return [
            *self._grouped(apart, BenchChange(unclear=unclear)),
            *self._grouped(shared, BenchChange(unclear=unclear, shared_unclear=True)),
        ]

    def _as_changed(self, found: Sequence["_Choice"], but: set[BenchId]) -> list["_Choice"]:
        return [(each, sides, "changed") for each, sides, _ in found if each not in but]

    def _throughputs_differ(self, bench: BenchId, sides: tuple[_Version, _Version]) -> bool:
        before, after = (each.survey(self._ids).throughputs.get(bench.listed) for each in sides)
        return bool(before and after and before != after)

    @cached_property
    def _transplants(self) -> list[Transplant | None]:
        """Onto the baseline, and onto the candidate."""
        baseline, candidate = self._own
        if (
            baseline is candidate
            or not self._ids
            or baseline.result.worker == candidate.result.worker
        ):
            return [None, None]
        read = baseline.survey(self._ids).read | candidate.survey(self._ids).read
        return [
            Transplant(donor.bench, other.repository, other.bench, read)
            if donor.bench and other.repository
            else None
            for other, donor in (self._own, self._own[::-1])
        ]

    def _with_the_others_bench(self, at: int, *, with_unclear: bool) -> _Version | None:
        if (at, with_unclear) not in self._made:
            transplant, own = self._transplants[at], self._own[at]
            repository = transplant.result(with_unclear=with_unclear) if transplant else None
            self._made[at, with_unclear] = (
                own.side.build(own.name, repository) if repository else None
            )
        return self._made[at, with_unclear]

    def _works(self, version: _Version | None, bench: BenchId) -> bool:
        return bool(version and bench.listed in version.survey(self._ids).throughputs)

    def _choose(self, *, with_unclear: bool) -> Iterator["_Choice"]:
        """The candidate's bench on both sides, or else the baseline's, or else each side's own."""
        candidate = self._own[1]
        differ = with_unclear or any(each and each.is_needed for each in self._transplants)
        for bench in self._ids:
            # A failure of the candidate's own must show as that.
            fails = (
                not self._works(candidate, bench)
                if differ and bench in candidate.ids
                else candidate.may_have_more
            )
            if not differ or fails:
                yield bench, self._own, "same" if not differ else "changed"
                continue
            for at, source in ((0, "candidate"), (1, "baseline")):
                if self._works(donor := self._own[1 - at], bench):
                    other = self._with_the_others_bench(at, with_unclear=with_unclear)
                    if other and (self._works(other, bench) or _is_unavailable(other)):
                        yield bench, (donor, other) if at else (other, donor), source
                        break
            else:
                yield bench, self._own, "changed"

    def _grouped(self, found: Sequence["_Choice"], change: BenchChange) -> list[BenchPair]:
        groups: dict[tuple[int, int, str], tuple[tuple[_Version, _Version], list[BenchId]]] = {}
        for bench, sides, source in found:
            groups.setdefault((id(sides[0]), id(sides[1]), source), (sides, []))[1].append(bench)
        return [
            BenchPair(
                sides=(sides[0].result, sides[1].result),
                change=change.model_copy(
                    update={
                        "source": source,
                        "error": self._error(ids[0]) if source in ("baseline", "changed") else "",
                    }
                ),
                ids=tuple(ids),
            )
            for (_, _, source), (sides, ids) in groups.items()
        ]

    def _error(self, bench: BenchId) -> str:
        """Why the candidate's bench could not time this id on the baseline."""
        if not (tried := self._made.get((0, False))):
            return ""
        failure = tried.result.failure or tried.survey(self._ids).failures.get(bench.listed)
        return (
            failure.reason if failure else (tried.result.bench and tried.result.bench.stopped) or ""
        )


_Choice = tuple[BenchId, tuple[_Version, _Version], str]
"""An id, the two versions that time it, and whose bench they have."""


def _is_unavailable(version: _Version) -> bool:
    """Another version must not stand in for one that only this host could not build."""
    return bool(version.result.failure and version.result.failure.status == "unavailable")
