"""Builds a row's two sides again with debug information. The timed builds are never touched."""

from collections.abc import Collection
from typing import BinaryIO

from ..build.builds import build
from ..build.recipe import Recipe
from ..criterion import runs
from ..criterion.pairing import build_all
from ..criterion.specs import BenchRecipe
from ..measure.hellos import bench_launch
from ..measure.process import Launch
from ..model.base import Unavailable
from ..model.comparison import PairedEntry
from ..model.listing import exactly
from .specs import ExplainSpec


def recipes_of(spec: ExplainSpec, entry: PairedEntry) -> dict[int, Recipe | BenchRecipe]:
    """By side, those that are profiled. The command `explain` can do with one."""
    if spec.benches:
        return {0: spec.benches.recipes[0], 1: spec.benches.recipes[-1]}
    if entry.sides[0].run.device != "cpu":
        raise Unavailable("it runs on a card, and only the CPU's work can be profiled")
    found: dict[int, Recipe | BenchRecipe] = {}
    for side, (own, name) in enumerate(zip(spec.recipes, entry.question.backends, strict=False)):
        if name in own:
            found[side] = own[name]
        elif not (
            spec.inferno and any(n in r for n in entry.question.backends for r in spec.recipes)
        ):
            raise Unavailable(
                f"{name} is no build of tenferro; `profile` runs any worker under a profiler"
            )
    return found


def launches_of(
    spec: ExplainSpec, entry: PairedEntry, moved: Collection[str], log: BinaryIO
) -> list[Launch]:
    """`moved` are the crates whose versions differ. Raises Unavailable or CompileError."""
    found, threads = [], entry.question.threads
    for recipe in recipes_of(spec, entry).values():
        if isinstance(recipe, BenchRecipe):
            return _of_benches(spec, entry, moved, log)
        built = build(recipe.without_misfits().with_debug_info(moved), log)
        cpus = spec.host.cpu_mask and spec.host.cpu_mask[:threads]
        found.append(
            Launch((str(built.worker),), threads, cpus, built.env, spec.timeout_s, pinned=True)
        )
    return found


def _of_benches(
    spec: ExplainSpec, entry: PairedEntry, moved: Collection[str], log: BinaryIO
) -> list[Launch]:
    assert spec.benches and entry.row.bench
    question, timed = entry.question, entry.row.bench
    recipes = (
        r.model_copy(update={"debug_info": tuple(sorted(moved))}) for r in spec.benches.recipes
    )
    only = {"patterns": (question.suite,), "cases": (exactly(question.case.id),), "exclude": ()}
    built = build_all(spec.benches.model_copy(update={"recipes": tuple(recipes), **only}), log)
    pairs = built.targets[question.suite].pairs
    pair = max(pairs, key=lambda each: each.change.shared_unclear == timed.shared_unclear)
    found = []
    for side in pair.sides:
        if not side.bench:
            raise Unavailable(side.failure and side.failure.reason)
        runs.restore(side.bench)
        found.append(
            bench_launch(side.bench, spec.host, spec.benches.recipes[0].env, spec.timeout_s)
        )
    return found
