"""Builds a row's two sides again with debug information. The timed builds are never touched."""

from collections.abc import Collection
from typing import BinaryIO

from ..build.builds import build
from ..build.recipe import Recipe
from ..criterion.replay import with_debug_info
from ..criterion.specs import BenchRecipe
from ..measure.process import Launch
from ..model.base import Unavailable
from ..model.comparison import PairedEntry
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
            assert spec.benches
            return with_debug_info(spec.benches, entry, moved, spec.host, log)
        built = build(recipe.without_misfits().with_debug_info(moved), log)
        cpus = spec.host.cpu_mask and spec.host.cpu_mask[:threads]
        found.append(
            Launch((str(built.worker),), threads, cpus, built.env, spec.timeout_s, pinned=True)
        )
    return found
