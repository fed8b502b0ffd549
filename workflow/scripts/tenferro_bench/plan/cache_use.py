"""The parts of the cache that a finished job has used, and that its command may use again."""

from collections.abc import Iterator
from pathlib import Path

from ..provision.recipe import Recipe
from ..specs.benches import BenchesResult, BuildBenchesSpec
from ..specs.setup import BuildResult
from .plan import Job


def used_by(job: Job) -> Iterator[Path]:
    spec = job.work.spec
    if job.pending:
        return
    if isinstance(spec, Recipe):
        yield from (spec.build_directory, BuildResult.read(job.output).worker)
    elif isinstance(spec, BuildBenchesSpec):
        yield from (recipe.build_directory for recipe in spec.recipes)
        for side in BenchesResult.read(job.output).builds:
            yield from (side.worker, side.bench.top if side.bench else side.worker)
