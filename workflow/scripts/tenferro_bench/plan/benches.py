"""Plans the building of a repository's own benches, and their comparison."""

from pathlib import Path

from ..catalog.config import TIMEOUT_S
from ..model.fingerprint import fingerprint
from ..model.reports import Report
from ..model.task import CRITERION, METHOD, Subject
from ..selection.benches import BenchRequest
from ..specs.benches import BenchesResult, BenchRows, BuildBenchesSpec
from ..specs.setup import BuildResult
from ..specs.timing import CompareSpec, MatchSpec
from ..specs.workers import WorkerSpec
from .builds import plan_setups
from .comparisons import Measuring, gate_of, paired_job
from .plan import Job, Plan, Work
from .timing import TimingJob


def plan_bench_builds(plan: Plan, request: BenchRequest) -> Job:
    def holds(path: Path) -> bool:
        sides = (side for each in BenchesResult.read(path).targets.values() for side in each.sides)
        return all(map(_is_whole, sides))

    recipes, timeout_s = request.recipes, plan.requests.config.timeout_s or TIMEOUT_S
    origins = [each.resolved.source.origin for each in recipes]
    key = fingerprint([each.key for each in recipes], origins, request.patterns)
    sides = "..".join(request.labels)
    job = plan.attempt("build_benches", holds, sides=sides, suites=request.name, key=key)
    work = Work(
        f"Build the benches {', '.join(request.patterns)} of {' and '.join(request.labels)}, "
        "those that are not in the cache, and list their ids",
        BuildBenchesSpec(recipes=recipes, patterns=request.patterns, timeout_s=timeout_s),
        plan_setups(plan, [recipes[0].toolchain.environment]),
        seconds=None,
    )
    return plan.add(job, work)


def _is_whole(side: BuildResult) -> bool:
    if side.bench:
        return side.worker.exists() and side.bench.folder.exists() and not side.bench.stopped
    return bool(side.failure and side.failure.status == "unsupported")


def bench_pairs_of(plan: Plan, request: BenchRequest, report: Report) -> TimingJob:
    """Its rows are known only after the builds, so the job itself finds them."""
    config, recipes = plan.requests.config, request.recipes
    worker = WorkerSpec(
        profile=request.profile,
        suite=request.name,
        backend=CRITERION,
        machine=request.machine,
        lane=plan.requests.lane(Subject(core=""), request.machine, 1),
        env=recipes[0].env,
        timeout_s=config.timeout_s or TIMEOUT_S,
        trial=bool(request.trial),
    )
    cases = tuple(sorted(config.cases or ()))
    gate, builds = gate_of(plan, report), [each.key for each in recipes]
    key = fingerprint(builds, request.patterns, cases, gate.thresholds, METHOD)
    rows = BenchRows(key=key, cases=cases, gate=gate)

    def prepare(spec: CompareSpec) -> Measuring:
        built = plan_bench_builds(plan, request)
        benches = rows.model_copy(update={"built": built.output})
        return Measuring(spec.model_copy(update={"benches": benches}), [built], "its ids", None)

    return paired_job(plan, report, [MatchSpec(workers=(worker, worker), rows={})], prepare, rows)
