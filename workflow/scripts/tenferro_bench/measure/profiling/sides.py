"""Builds a row's two sides again with debug information. The timed builds are never touched."""

from collections.abc import Collection
from typing import BinaryIO

from ...model.base import Unavailable
from ...model.comparison import PairedEntry
from ...provision.benches.build import build_bench
from ...provision.benches.recipe import BenchRecipe
from ...provision.benches.source import BenchSource, Overlay
from ...provision.build_directory import hold_build_directory
from ...provision.builds import build
from ...provision.recipe import Recipe
from ...specs.explain import ExplainSpec
from ..hellos import bench_launch
from ..process import Launch


def recipes_of(spec: ExplainSpec, entry: PairedEntry) -> list[Recipe] | list[BenchRecipe]:
    if spec.benches:
        return [spec.benches[0], spec.benches[-1]]
    if entry.sides[0].run.device != "cpu":
        raise Unavailable("it runs on a card, and only the CPU's work can be profiled")
    for own, name in zip(spec.recipes, entry.question.backends, strict=True):
        if name not in own:
            raise Unavailable(
                f"{name} is no build of tenferro; `profile` runs any worker under a profiler"
            )
    return [own[name] for own, name in zip(spec.recipes, entry.question.backends, strict=True)]


def launches_of(
    spec: ExplainSpec, entry: PairedEntry, moved: Collection[str], log: BinaryIO
) -> list[Launch]:
    """`moved` are the crates whose versions differ. Raises Unavailable or CompileError."""
    found, threads = [], entry.question.threads
    for recipe in recipes_of(spec, entry):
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
    debug_info = {"debug_info": tuple(sorted(moved))}
    sides = [BenchSource(spec.benches[at].model_copy(update=debug_info)) for at in (0, -1)]
    with hold_build_directory(spec.benches[0].build_directory):
        before, after = ({t.id: t for t in side.targets}[entry.question.suite] for side in sides)
        shared = entry.row.bench and entry.row.bench.source == "candidate"
        overlay = Overlay(after, sides[1].copy) if shared else None
        built = [
            build_bench(sides[0], before, log, spec.timeout_s, overlay),
            build_bench(sides[1], after, log, spec.timeout_s),
        ]
    return [bench_launch(each, spec.host, spec.benches[0].env, spec.timeout_s) for each in built]
