"""Rule `allocate`: on a node of a cluster, runs all the timing jobs behind one report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from ...host import cluster
from ...model.base import Record
from ...model.durations import about
from ...model.fingerprint import fingerprint
from ...model.reports import Report
from ...model.task import CPUS_BESIDE_A_CARD
from ..graph import Job, Plan, Work
from ..results import write_results
from ..timing import TimingJob, plan_timing
from .compare import PairsSpec
from .measure import LanesSpec


class AllocationSpec(Record):
    jobs: tuple[LanesSpec | PairsSpec, ...]
    """Those that share one node, in order."""
    resources: dict[str, int | str]
    """By the names that Snakemake's Slurm executor reads."""


def run(log: Path, output: Path, spec: Path, *_: Path) -> None:
    cluster.require_the_node_to_itself()
    jobs = AllocationSpec.read(spec).jobs
    write_results(output, *(result for job in jobs for result in job.answer(log)))


def plan_allocation(plan: Plan, report: Report, jobs: Sequence[TimingJob]) -> Job:
    """Two allocations may get different kinds of node, so a report has only one."""
    key = fingerprint(str(report.page), [each.wildcards for each in jobs])
    wildcards = {"profile": report.profile, "suite": report.suites[0], "key": key}
    return plan_timing(plan, "allocate", wildcards, jobs, partial(_allocation, plan, report, jobs))


def _allocation(
    plan: Plan, report: Report, jobs: Sequence[TimingJob], works: Sequence[Work]
) -> Work:
    workers = [worker for each in jobs for worker in each.workers]
    slurm = plan.requests.config.slurm_for(plan.requests.target(report.profile))
    device, threads = workers[0].machine.device, max(worker.lane.threads for worker in workers)
    cpus = max(threads, CPUS_BESIDE_A_CARD) if device == "cuda" else threads
    spec = AllocationSpec(
        jobs=cast(Any, tuple(work.spec for work in works)),
        resources=cluster.resources(slurm, device, cpus),
    )
    known = [work.seconds for work in works if work.seconds is not None]
    seconds = sum(known) if len(known) == len(works) else None
    return Work(
        f"Queue {report.page} for a node of its own, which measures the rows that its kind of "
        f"node lacks{'' if seconds is None else f': at most {about(seconds)}'}",
        spec,
        [need for work in works for need in work.needs],
        seconds,
    )
