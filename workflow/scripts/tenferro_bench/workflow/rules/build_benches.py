"""Rule `build_benches`: compiles the chosen criterion targets of each side, and pairs their ids."""

from collections.abc import Iterator
from pathlib import Path

from ... import console
from ...criterion.request import BenchRequest
from ...criterion.specs import BenchesResult, BuildBenchesSpec
from ...criterion.targets import Repository, choose
from ...model.fingerprint import fingerprint
from ...model.places import write_atomically
from ..graph import Job, Plan, Work
from .setup_extern import plan_setups


def plan_bench_builds(plan: Plan, request: BenchRequest) -> Job:
    """Refuses first what it can tell, from the manifests, that the job would refuse."""
    spec = request.spec

    def holds(path: Path) -> bool:
        result = BenchesResult.read(path)
        return result.key == spec.key and result.is_whole

    key = fingerprint(spec.key, [each.resolved.source.origin for each in spec.recipes])
    sides = "..".join(request.labels)
    job = plan.attempt("build_benches", holds, sides=sides, suites=request.name, key=key)
    names, left_out = list(spec.patterns), list[str]()
    if job.pending and not any(each.resolved.source.release for each in spec.recipes):
        repositories = [Repository(each.resolved.tree()) for each in spec.recipes]
        names, left_out = choose(repositories, spec.patterns, spec.recipes[0].features)
    compilers = plan_setups(plan, (each.toolchain.environment for each in spec.recipes))
    of = f" of {name}" if (name := spec.recipes[-1].resolved.source.name) else ""
    at = " and ".join(request.labels)
    about = f"Build {', '.join(names)}{of} at {at}, unless that is in the cache"
    about += "".join(f".\nLeft out: {note}" for note in left_out)

    def uses(result: Path) -> Iterator[Path]:
        yield from (recipe.build_directory for recipe in spec.recipes)
        for side in BenchesResult.read(result).builds:
            yield from (side.worker, side.bench.top if side.bench else side.worker)

    return plan.add(job, Work(about, spec, compilers, seconds=None, uses=uses))


def run(log_file: Path, output: Path, spec_file: Path, *_: Path) -> None:
    from ...criterion.pairing import build_all

    with log_file.open("a+b", buffering=0) as log:
        result = build_all(BuildBenchesSpec.read(spec_file), log)
    if any(side.failure and side.failure.status == "failed" for side in result.builds):
        console.say(f"Cargo's output is in {log_file}")
    write_atomically(output, result.model_dump_json())
