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
        yield spec.recipes[0].build_directory
        for target in BenchesResult.read(job.output).targets.values():
            yield from (side.worker for side in target.sides)
            yield from (side.bench.folder for side in target.sides if side.bench)
