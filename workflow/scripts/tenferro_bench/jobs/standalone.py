"""Runs a plan's jobs one after the other, on a machine with neither Snakemake nor a network."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..host import locks
from ..host.children import supervised
from ..model.base import Stop
from ..model.places import STATE, write_atomically
from ..store import ignores
from .orders import Failure, SetupOrder, SetupReceipt, rule_of
from .plan import Plan
from .request import Request, Requests


def make(requests: Requests, chosen: Sequence[Request]) -> None:
    ignores.claim(STATE)
    plan = Plan(requests, fresh=requests.config.fresh)
    pages = {request.path(): plan.render(request, request.path()) for request in chosen}
    plan.long_build = False
    with locks.hold_folder():
        plan.hand_out()
        for output, job in plan.jobs.items():  # A job is planned after those that it needs.
            if isinstance(job.order, SetupOrder):
                reason = f"{job.order.wanted.about} is not here; `pack` brings the Rust workers"
                receipt = SetupReceipt(failure=Failure(status="unavailable", reason=reason))
                write_atomically(output, receipt.model_dump_json())
            elif not output.exists():
                _run(rule_of(output), *([] if job.order else job.needs), output)
        for report, page in pages.items():
            _run("publish", page, report)


def _run(rule: str, *paths: Path) -> None:
    command = [sys.executable, "-P", "-m", str(__package__), rule, *map(str, paths)]
    with supervised(command, env=os.environ | {"CARGO_NET_OFFLINE": "true"}) as job:
        if job.wait():
            raise Stop("the run stopped early; the same command resumes it")
