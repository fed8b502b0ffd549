"""Plans the jobs that take a report's times: each by itself, or on a cluster all in one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..host import cluster
from ..measure.hellos import hello_check
from ..model.durations import about
from ..model.fingerprint import fingerprint
from ..model.reports import Report
from ..model.task import CPUS_BESIDE_A_CARD, Lane
from ..selection.backends import ResolvedBackend
from ..selection.request import Request
from ..specs.timing import AllocationSpec, TimingResult, TimingSpec, read_results
from ..specs.workers import WorkerSpec
from ..store.folders import checksum_of
from .plan import Job, Plan, Work, attempt


@dataclass(frozen=True)
class TimingJob:
    rule: str
    wildcards: dict[str, str]
    workers: Sequence[WorkerSpec]
    work: Callable[[], Work]
    """Reads the store, and so is called only if no earlier result holds."""

    @property
    def workers_by_result(self) -> list[Sequence[WorkerSpec]]:
        return [[w] for w in self.workers] if self.rule == "measure_paired" else [self.workers]


def worker_spec(plan: Plan, request: Request, backend: ResolvedBackend, threads: int) -> WorkerSpec:
    return WorkerSpec(
        profile=request.profile,
        suite=request.suite.name,
        backend=backend.name,
        machine=request.machine,
        lane=Lane(subject=backend.subject, host=request.machine.host.key, threads=threads),
        command=backend.command,
        shown_command=backend.shown_command or backend.command,
        environment=backend.environment.key if backend.environment else None,
        env=backend.env,
        paths=backend.paths,
        timeout_s=plan.requests.config.timeout_s or request.suite.timeout_s,
        trust=backend.trust,
        pinned=backend.pinned,
        trial=bool(request.trial),
    )


def plan_timing(plan: Plan, report: Report, jobs: Sequence[TimingJob]) -> list[Job]:
    """Returns the jobs whose outputs have these jobs' results, in order."""
    if not plan.requests.cluster:
        return [_plan(plan, each.rule, each.wildcards, [each], each.work) for each in jobs]
    # Two allocations may get different kinds of node, so a report has only one allocation.
    key = fingerprint(str(report.page), [each.wildcards for each in jobs])
    wildcards = {"profile": report.profile, "suite": report.suites[0], "key": key}
    return [_plan(plan, "allocate", wildcards, jobs, lambda: _allocation(plan, report, jobs))]


def _plan(
    plan: Plan,
    rule: str,
    wildcards: dict[str, str],
    jobs: Sequence[TimingJob],
    work: Callable[[], Work],
) -> Job:
    def holds(path: Path) -> bool:
        workers = (own for each in jobs for own in each.workers_by_result)
        return all(
            _still_holds(plan, own, result)
            for own, result in zip(workers, read_results(path), strict=True)
        )

    job = attempt(rule, holds, **wildcards)
    if job.output in plan.jobs:
        return plan.jobs[job.output]
    return plan.add(job, work() if job.pending else Work("List the stored rows again"))


def _still_holds(plan: Plan, workers: Sequence[WorkerSpec], result: TimingResult) -> bool:
    retried = result.disturbed and plan.requests.config.retry_disturbed
    if plan.after(workers) or retried or not result.settled:
        return False
    intact = all(checksum_of(run) == checksum for run, checksum in result.checksums.items())
    return intact and hello_check(workers)(result.hellos)


def _allocation(plan: Plan, report: Report, jobs: Sequence[TimingJob]) -> Work:
    works, workers = [each.work() for each in jobs], [w for each in jobs for w in each.workers]
    slurm = plan.requests.config.slurm_for(plan.requests.target(report.profile))
    device, threads = workers[0].machine.device, max(worker.lane.threads for worker in workers)
    cpus = max(threads, CPUS_BESIDE_A_CARD) if device == "cuda" else threads
    spec = AllocationSpec(
        jobs=cast(tuple[TimingSpec, ...], tuple(work.spec for work in works)),
        resources=cluster.resources(slurm, device, cpus),
    )
    known = [work.seconds for work in works if work.seconds is not None]
    seconds = sum(known) if len(known) == len(works) else None
    needs = {need.output: need for work in works for need in work.needs}
    return Work(
        f"Queue {report.page} for a node of its own, which measures the rows that its kind of "
        f"node lacks{'' if seconds is None else f': at most {about(seconds)}'}. "
        f"It asks for {cluster.describe(spec.resources)}",
        spec,
        list(needs.values()),
        seconds,
    )


def why_nothing_is_reused(plan: Plan, workers: Sequence[WorkerSpec]) -> str | None:
    if plan.fresh:
        return "fresh times were asked for"
    if untrusted := [worker.backend for worker in workers if worker.trust == "nothing"]:
        return f"{untrusted[0]} has no `watch`, so nothing of it is reused"
    return None
