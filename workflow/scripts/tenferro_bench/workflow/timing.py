"""What the jobs that take times share: when an earlier result of theirs still holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from ..measure.hellos import hello_check
from ..measure.specs import WorkerSpec
from ..selection.backends import ResolvedBackend
from ..selection.request import Request
from ..store.comparisons import find_pairs
from ..store.folders import checksum_of, stamp_of
from ..store.runs import find_rows, read_run
from .graph import Job, Plan, Work
from .results import TimingResult, read_results


@dataclass(frozen=True)
class TimingJob:
    rule: str
    wildcards: dict[str, str]
    workers: Sequence[WorkerSpec]
    work: Callable[[bool], Work]
    """Given whether it must measure again what is stored. It reads the store, and so is called
    only if no earlier result holds."""

    @property
    def workers_by_result(self) -> list[Sequence[WorkerSpec]]:
        return [[w] for w in self.workers] if self.rule == "measure_paired" else [self.workers]


def worker_spec(plan: Plan, request: Request, backend: ResolvedBackend, threads: int) -> WorkerSpec:
    return WorkerSpec(
        profile=request.profile,
        suite=request.suite.name,
        backend=backend.name,
        machine=request.machine,
        lane=plan.requests.lane(backend.subject, request.machine, threads),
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


def plan_timing(
    plan: Plan,
    rule: str,
    wildcards: dict[str, str],
    jobs: Sequence[TimingJob],
    joined: Callable[[list[Work]], Work] = itemgetter(0),
) -> Job:
    """Plans a job that does the work of all these, and whose output has their results in order."""
    fresh = [plan.forcing.covers(rule, wildcards) or is_fresh(plan, each) for each in jobs]

    def holds(path: Path) -> bool:
        workers = (own for each in jobs for own in each.workers_by_result)
        return not any(fresh) and all(
            _still_holds(plan, own, result)
            for own, result in zip(workers, read_results(path), strict=True)
        )

    job = plan.attempt(rule, holds, **wildcards)
    if job.output in plan.jobs:
        return plan.jobs[job.output]
    if not (job.pending or any(fresh)):
        return plan.add(job, Work("List the stored rows again"))
    return plan.add(job, joined([each.work(own) for each, own in zip(jobs, fresh, strict=True)]))


def is_fresh(plan: Plan, job: TimingJob) -> bool:
    """Whether the job measures again what is stored."""
    config, forcing = plan.requests.config, plan.forcing
    if config.fresh or any(worker.backend in config.fresh_backends for worker in job.workers):
        return True
    if forcing.rules & {job.rule, job.rule.removesuffix("_paired")}:
        return True
    # A job with nothing to measure needs nothing, so ask what it would need.
    return bool(forcing) and any(need.forced for need in job.work(True).needs)


def _still_holds(plan: Plan, workers: Sequence[WorkerSpec], result: TimingResult) -> bool:
    retried = result.disturbed and plan.requests.config.retry_disturbed
    forced = not plan.forcing.rows.keys().isdisjoint(result.rows)
    if why_nothing_is_reused(workers, fresh=False) or retried or forced or not result.settled:
        return False
    intact = all(checksum_of(run) == checksum for run, checksum in result.checksums.items())
    return intact and _is_the_newest(plan, result) and hello_check(workers)(result.hellos)


def _is_the_newest(plan: Plan, result: TimingResult) -> bool:
    """Whether the store would still give these rows. Only the runs that may differ are read."""
    used = sorted(result.checksums, key=stamp_of)
    key = used[0].rpartition("-")[2]
    if not result.rows:
        return not find_pairs(key, stamp_of(used[-1]))
    refs = {ref.row: ref for ref in result.rows.values()}
    later = [n for n in plan.runs if n.endswith(key) and stamp_of(n) > stamp_of(used[0])]
    if all(name in used or plan.keys_in(name).isdisjoint(refs) for name in later):
        return True
    found = find_rows(key, None, read_run(used[0]).run.host.settings, result.paired_for)
    return all(found[row].ref == ref for row, ref in refs.items())


def why_nothing_is_reused(workers: Sequence[WorkerSpec], *, fresh: bool) -> str | None:
    if fresh:
        return "fresh times were asked for"
    if untrusted := [worker.backend for worker in workers if worker.trust == "nothing"]:
        return f"{untrusted[0]} has no `watch`, so nothing of it is reused"
    return None
