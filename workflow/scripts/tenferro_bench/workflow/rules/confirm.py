"""Rule `confirm`: measures the top of a profile's gaps again, unless the store has that."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ...catalog.config import EFFORTS
from ...measure.hellos import hello_check, hello_now
from ...measure.specs import WorkerSpec
from ...model.base import Record, UserError
from ...model.comparison import Confirmation
from ...model.fingerprint import file_fingerprint, fingerprint, folder_fingerprints
from ...model.places import PACKAGE, write_atomically
from ...model.reports import Report
from ...model.run import Hello
from ...model.task import Task
from ...ranking.specs import ConfirmSpec, LaneOfASuite
from ...selection import machines
from ...selection.backends import ResolvedBackend
from ...selection.request import Request
from ...store import manifests
from ...store.folders import checksum_of
from ..graph import Job, Plan, Work
from ..timing import why_nothing_is_reused, worker_spec
from .build import plan_needs

_SECONDS = 300
"""About how long twenty items take."""


class ConfirmJob(Record):
    confirming: ConfirmSpec
    watched: tuple[WorkerSpec, ...]
    """The workers whose keys cannot show a change."""


class ConfirmResult(Record):
    confirmation: Confirmation
    reports: str
    """The fingerprint of the manifests that it chose from."""
    checksum: str | None
    hellos: tuple[Hello | None, ...]
    settled: bool


def _state_of(profile: str) -> str:
    return fingerprint([file_fingerprint(each.manifest) for each in manifests.suites_of(profile)])


def plan_confirmation(plan: Plan, profile: str, coming: Collection[Report] = ()) -> Job:
    """`coming` are the reports that this command will write first. No other is measured."""
    if plan.requests.cluster:
        raise UserError("gaps measures on this machine, so run it on the node and without Slurm")
    listed = plan.requests.suites_of(profile)
    names = sorted({each.name for each in (*manifests.suites_of(profile), *coming)})
    requests = [plan.requests.request(profile, name) for name in names if name in listed]
    lanes: _Lanes = [
        (request, backend, worker_spec(plan, request, backend, threads))
        for request in requests
        for backend in request.backends
        for threads in request.cases_at(backend.name)
    ]
    workers = [worker for _, _, worker in lanes]
    watched = tuple(worker for worker in workers if worker.trust == "hello")
    tasks = {request.suite.name: _tasks(request) for request in requests}
    code = [
        folder_fingerprints(PACKAGE / part) for part in ("ranking", "explanation", "pages/views")
    ]
    lane_keys = [(each.backend, each.lane, each.machine.host.settings) for each in workers]
    wildcards = {"profile": profile, "key": fingerprint(lane_keys, tasks, code)}
    fresh = plan.requests.config.fresh or plan.forcing.covers("confirm", wildcards)
    why = why_nothing_is_reused(workers, fresh=fresh)

    def holds(path: Path) -> bool:
        result = ConfirmResult.read(path)
        run = result.confirmation.run
        is_whole = result.settled and (not run or checksum_of(run) == result.checksum)
        is_current = result.reports == _state_of(profile) and hello_check(watched)(result.hellos)
        return is_whole and is_current and not (why or coming)

    job = plan.attempt("confirm", holds, **wildcards)
    spec = ConfirmSpec(profile=profile, tasks=tasks, after=why and plan.started, fresh=fresh)
    needs: list[Job] = []
    if job.pending or fresh:
        if not coming:
            spec, lanes = _only_the_top(spec, lanes)
        spec = _with_lanes(plan, spec, lanes, needs)
    about = (
        f"Confirm the top gaps of {profile} in pairs, unless the store has that, and profile them"
    )
    return plan.add(job, Work(about, ConfirmJob(confirming=spec, watched=watched), needs, _SECONDS))


def _tasks(request: Request) -> dict[str, Task]:
    """With short batches only, since a gap is between typical calls."""
    brief = {"min_calls": 1, "tail_ns": None}
    cases = (replace(each, timing=each.timing.model_copy(update=brief)) for each in request.cases)
    return {case.listing.id: case.task(EFFORTS["standard"]) for case in cases}


_Lanes = Sequence[tuple[Request, ResolvedBackend, WorkerSpec]]


def _only_the_top(spec: ConfirmSpec, lanes: _Lanes) -> tuple[ConfirmSpec, _Lanes]:
    """So that nothing is built, installed or downloaded for the other rows."""
    from ...ranking.confirming import top_gaps

    rows = [(g.suite, line.entry) for g in top_gaps(spec.profile) for line in (g.ours, g.other)]
    cases = {(suite, entry.case.id) for suite, entry in rows}
    backends = {(suite, entry.backend) for suite, entry in rows}
    tasks = {
        suite: {case: task for case, task in own.items() if (suite, case) in cases}
        for suite, own in spec.tasks.items()
    }
    used = [each for each in lanes if (each[2].suite, each[2].backend) in backends]
    return spec.model_copy(update={"tasks": tasks}), used


def _with_lanes(plan: Plan, spec: ConfirmSpec, lanes: _Lanes, needs: list[Job]) -> ConfirmSpec:
    planned = []
    for _, backend, unplanned in lanes:
        worker, jobs = plan_needs(plan, unplanned, backend, [*spec.tasks[unplanned.suite].values()])
        planned.append(LaneOfASuite(worker=worker, route=backend.route))
        needs += jobs
    toolchains = {each.name: each.recipe.toolchain for _, each, _ in lanes if each.recipe}
    return spec.model_copy(update={"lanes": tuple(planned), "toolchains": toolchains})


def run(log: Path, output: Path, spec_file: Path, *_: Path) -> None:
    from ...ranking.confirming import confirm

    job = ConfirmJob.read(spec_file)
    lanes = tuple(
        each.model_copy(update={"worker": machines.as_found(each.worker.as_built())})
        for each in job.confirming.lanes
    )
    confirmation, stored = confirm(job.confirming.model_copy(update={"lanes": lanes}), log)
    result = ConfirmResult(
        confirmation=confirmation,
        reports=_state_of(job.confirming.profile),
        checksum=stored and checksum_of(stored.name),
        hellos=tuple(map(hello_now, job.watched)),
        settled=not stored or stored.settled,
    )
    write_atomically(output, result.model_dump_json())
