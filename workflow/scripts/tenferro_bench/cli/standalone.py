"""Runs a plan's jobs one after the other, on a machine with neither Snakemake nor a network."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..host import locks
from ..host.children import supervised
from ..model.base import Stop
from ..model.places import SCRATCH, STATE, write_atomically
from ..model.reports import Report
from ..plan.plan import Job, Plan
from ..plan.reports import plan_report
from ..selection.requests import Requests
from ..specs.setup import Failure, SetupResult, SetupSpec
from ..store import ignores


def make_alone(requests: Requests, reports: Sequence[Report]) -> dict[Report, Path]:
    """Returns where each report was rendered."""
    rendered = {}
    for folder in (STATE, SCRATCH):
        ignores.claim(folder)
    with locks.hold_folder():
        plan = Plan(requests)
        for report in reports:
            page = plan_report(plan, report)
            for job in (job for job in page.with_all_needs().values() if job.pending):
                job.prepare(overwrite=True)
                _run_or_refuse(job, report)
            _run("publish", page.log, report.page, page.output)
            rendered[report] = page.output
    return rendered


def _run_or_refuse(job: Job, report: Report) -> None:
    needs = [need.output for need in job.work.needs]
    if isinstance(spec := job.work.spec, SetupSpec):
        reason = f"{spec.wanted.about} is not here; `pack` brings the Rust workers"
        result = SetupResult(failure=Failure(status="unavailable", reason=reason))
        write_atomically(job.output, result.model_dump_json())
    elif job.rule in ("measure", "measure_paired"):
        _run(job.rule, job.log, job.output, job.spec_file)
    elif spec:
        _run(job.rule, job.log, job.output, job.spec_file, *needs)
    else:
        _run("render", job.log, job.output, *needs, report.page)


def _run(rule: str, *paths: Path) -> None:
    command = [sys.executable, "-P", "-m", "tenferro_bench.jobs", rule, *map(str, paths)]
    with supervised(command, env=os.environ | {"CARGO_NET_OFFLINE": "true"}) as job:
        if job.wait():
            raise Stop("the run stopped early; the same command resumes it")
