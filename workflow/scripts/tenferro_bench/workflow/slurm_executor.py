"""Follows the queued allocations, in place of the Slurm executor's own checks.

The executor waits for ever for a job that is missing from Slurm's reply. That happens where jobs
are soon forgotten, in a hidden partition, and after preemption.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from ..host import cluster
from ..model.base import UserError

_MOST_SILENT_CHECKS = 180


def follow_allocations() -> None:
    from snakemake_executor_plugin_slurm import Executor

    Executor.check_active_jobs = _check


async def _check(executor: Any, jobs: Sequence[Any]) -> AsyncIterator[Any]:
    """Reports each job that has ended, and yields the others."""
    settings = executor.workflow.executor_settings
    executor.next_seconds_between_status_checks = settings.init_seconds_before_status_checks
    if not jobs:
        return
    try:
        # By their ids alone: under a `workdir:`, they were submitted from another folder.
        queued = await asyncio.to_thread(cluster.users_jobs, "--states=all")
    except UserError as error:
        for job in jobs:
            job.aux["silent_checks"] = job.aux.get("silent_checks", 0) + 1
            if job.aux["silent_checks"] < _MOST_SILENT_CHECKS:
                yield job
            else:
                executor.report_job_error(job, msg=str(error))
        return
    states = {each.id: each.state for each in queued}
    for job in jobs:
        job.aux["silent_checks"] = 0
        # A job that Slurm has forgotten can count as completed: Snakemake then looks for the
        # job's output, which is written only on success.
        state = states.get(str(job.external_jobid), "COMPLETED")
        if state == "COMPLETED":
            executor.report_job_success(job)
        elif state in cluster.FAILED:
            executor.report_job_error(job, msg=f"Slurm job {job.external_jobid} ended as {state}")
        else:
            yield job
