"""Plans the building of a repository's own benches, and their comparison."""

from pathlib import Path

from ..criterion.targets import Repository, choose
from ..model.fingerprint import fingerprint
from ..model.reports import Report
from ..model.task import CRITERION, Subject
from ..selection.benches import BenchRequest
from ..specs.benches import BenchesResult, BenchRows
from ..specs.setup import BuildResult
from ..specs.timing import CompareSpec, MatchSpec
from ..specs.workers import WorkerSpec
from .builds import plan_setups
from .comparisons import Measuring, gate_of, paired_job
from .plan import Job, Plan, Work
from .timing import TimingJob


def plan_bench_builds(plan: Plan, request: BenchRequest) -> Job:
    """Refuses first what it can tell, from the manifests, that the job would refuse."""
    spec = request.spec

    def holds(path: Path) -> bool:
        result = BenchesResult.read(path)
        return result.key == spec.key and all(map(_is_whole, result.builds))

    key = fingerprint(spec.key, [each.resolved.source.origin for each in spec.recipes])
    sides = "..".join(request.labels)
    job = plan.attempt("build_benches", holds, sides=sides, suites=request.name, key=key)
    names = list(spec.patterns)
    if job.pending and not any(each.resolved.source.release for each in spec.recipes):
        repositories = [Repository(each.resolved.tree()) for each in spec.recipes]
        names, _ = choose(repositories, spec.patterns, spec.recipes[0].features)
    compilers = {
        job.output: job
        for r in spec.recipes
        for job in plan_setups(plan, [r.toolchain.environment])
    }
    about = (
        f"Build {', '.join(names)} at {' and '.join(request.labels)}, unless that is in the cache"
    )
    return plan.add(job, Work(about, spec, list(compilers.values()), seconds=None))


def _is_whole(side: BuildResult) -> bool:
    if side.bench:
        return side.worker.exists() and side.bench.program.exists() and not side.bench.stopped
    return bool(side.failure and side.failure.status == "unsupported")


def bench_pairs_of(plan: Plan, request: BenchRequest, report: Report) -> TimingJob:
    """Its rows are known only after the builds, so the job itself finds them."""
    spec = request.spec
    worker = WorkerSpec(
        profile=request.profile,
        suite=request.name,
        backend=CRITERION,
        machine=request.machine,
        lane=plan.requests.lane(Subject(core=""), request.machine, 1),
        env=spec.recipes[0].env,
        timeout_s=spec.timeout_s,
        trial=bool(request.trial),
    )
    rows = BenchRows(builds=spec.key, gate=gate_of(plan, report))

    def prepare(spec: CompareSpec) -> Measuring:
        built = plan_bench_builds(plan, request)
        benches = rows.model_copy(update={"built": built.output})
        return Measuring(spec.model_copy(update={"benches": benches}), [built], "its ids", None)

    return paired_job(plan, report, [MatchSpec(workers=(worker, worker), rows={})], prepare, rows)
