"""Runs a plan's jobs one after the other, with no Snakemake. It installs nothing."""

import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import console
from ..build import cuda
from ..build.results import Failure, Installable, SetupResult
from ..catalog.config import TIMEOUT_S
from ..host import locks
from ..host.children import supervised
from ..measure.process import RowFailed, hello_of
from ..model.base import Stop, Unavailable
from ..model.places import SCRATCH, STATE, write_atomically
from ..model.text import one_line
from ..selection.backends import ResolvedBackend
from ..selection.request import Request
from ..store import ignores
from .graph import Job, Plan
from .jobs import PROGRAM
from .reports import plan_report
from .rules.setup_extern import SetupSpec


def make_alone(plan: Plan) -> None:
    with hold_folder():
        name_what_is_missing([each for each in plan.asked.values() if isinstance(each, Request)])
        for report in plan.asked:
            page = plan_report(plan, report)
            run_jobs(page.with_all_needs().values())
            _run("publish", [page.log, report.page, page.output])


def hold_folder() -> locks.Lock:
    for folder in (STATE, SCRATCH):
        ignores.claim(folder)
    return locks.hold_folder()


def run_jobs(jobs: Iterable[Job], until: float | None = None) -> None:
    """Raises TimeoutError at `until`, a time of the monotonic clock, and ends the current job."""
    for job in (job for job in jobs if job.pending):
        job.prepare(overwrite=True)
        if isinstance(spec := job.work.spec, SetupSpec):
            failure = Failure(status="unavailable", reason=_not_here(spec.wanted))
            write_atomically(job.output, SetupResult(failure=failure).model_dump_json())
        else:
            needs = (need.output for need in job.work.needs)
            _run(job.rule, [job.log, job.output, job.spec_file, *needs], until)


def name_what_is_missing(requests: Sequence[Request], until: float | None = None) -> None:
    """Starts each worker once, so that nobody waits for rows that cannot come."""
    workers: dict[object, list[tuple[ResolvedBackend, str | None]]] = defaultdict(list)
    for request in (each for each in requests if not each.machine.failure):
        card = request.machine.host.card
        for backend in request.backends:
            workers[backend.worker_command].append((backend, card.uuid if card else None))
    for alike in workers.values():
        (backend, uuid), names = alike[0], ", ".join(dict.fromkeys(b.name for b, _ in alike))
        if reason := _why_absent(backend, uuid, until):
            console.say(one_line(f"Missing for {names}: {reason}"))
        if backend.recipe and uuid and (absent := ", ".join(cuda.missing_libraries())):
            console.say(f"Missing for tenferro: {absent}. The rows that need it are unavailable.")


def _why_absent(backend: ResolvedBackend, card: str | None, until: float | None) -> str | None:
    recipe = backend.recipe
    needed = recipe.environments() if recipe else filter(None, [backend.environment])
    if absent := next((each for each in needed if not each.installed), None):
        return _not_here(absent)
    if recipe and not recipe.built:
        return None
    timeout_s = min(TIMEOUT_S, until - time.monotonic()) if until else TIMEOUT_S
    try:
        hello_of(backend.launch(1, card=card, timeout_s=timeout_s))
    except Unavailable as error:
        return str(error)
    except RowFailed:  # It is there, and its rows will say what is wrong with it.
        pass
    return None


def _not_here(wanted: Installable) -> str:
    return f"{wanted.about} is not here; `pack` brings the Rust workers and the trees"


def _run(name: str, paths: Sequence[Path], until: float | None = None) -> None:
    env = os.environ | {"CARGO_NET_OFFLINE": "true"}
    with supervised([*PROGRAM, name, *map(str, paths)], env=env) as job:
        try:
            if job.wait(until and until - time.monotonic()):
                raise Stop("the run stopped early; the same command resumes it")
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
