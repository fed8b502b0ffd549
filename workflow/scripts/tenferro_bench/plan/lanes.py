"""Plans the measuring of a suite: one job for each backend at each thread count."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from ..measure.hellos import hello_now
from ..model.durations import about
from ..model.fingerprint import fingerprint
from ..model.listing import Listing
from ..model.task import RowKey, Task
from ..selection.backends import ResolvedBackend
from ..selection.request import Request
from ..specs.reports import LaneSpec
from ..specs.timing import MeasureSpec
from ..specs.workers import WorkerSpec
from ..store import reuse
from ..store.runs import StoredRow, find_rows
from . import estimate
from .builds import plan_needs
from .plan import Plan, Work
from .timing import TimingJob, why_nothing_is_reused, worker_spec


def lanes_of(plan: Plan, request: Request) -> list[tuple[LaneSpec, TimingJob]]:
    """By thread count, and then by backend."""
    effort = plan.requests.config.chosen_effort()
    tasks = {case.listing.id: case.task(effort) for case in request.cases}
    lanes = [
        _lane(plan, request, backend, threads, [(c.listing, tasks[c.listing.id]) for c in cases])
        for backend in request.backends
        for threads, cases in request.cases_at(backend.name).items()
    ]
    return sorted(lanes, key=lambda lane: lane[0].threads)


def _lane(
    plan: Plan,
    request: Request,
    backend: ResolvedBackend,
    threads: int,
    cases: Sequence[tuple[Listing, Task]],
) -> tuple[LaneSpec, TimingJob]:
    worker, suite = worker_spec(plan, request, backend, threads), request.suite.name
    keys: dict[str, str] = {}
    rows: dict[str, tuple[Listing, Task]] = {}
    for case, plain in cases:
        task = backend.routed(plain)
        keys[case.id] = key = worker.lane.row_key(task).id
        rows.setdefault(key, (case, task))
    wildcards = {
        "profile": request.profile,
        "suite": suite,
        "backend": backend.name,
        "threads": str(threads),
        "key": fingerprint(sorted(rows), worker.private),
    }
    work = partial(_work, plan, worker, backend, list(rows.values()))
    lane = LaneSpec(suite=suite, backend=backend.name, threads=threads, keys=keys)
    return lane, TimingJob("measure", wildcards, [worker], work)


def _work(
    plan: Plan, worker: WorkerSpec, backend: ResolvedBackend, rows: Sequence[tuple[Listing, Task]]
) -> Work:
    cases, tasks = zip(*rows, strict=True)
    lane, after = worker.lane, plan.after([worker])
    stored = find_rows(lane, after)
    hello = hello_now(worker) if stored and worker.trust == "hello" else reuse.last_hello(stored)
    lacking = reuse.lacking(lane, tasks, stored, hello)
    worker, needs = plan_needs(plan, worker, backend, list(lacking.values()))

    what, seconds = "every row is stored, so they are only listed", 0.0
    if failure := worker.machine.failure:
        what = f"{len(lacking)} rows are unavailable, because {failure.reason}"
    elif lacking:
        estimator = estimate.Estimator(worker.suite, worker.backend, lane.threads)
        starts = estimate.PROCESS_S * max(task.effort.rounds for task in lacking.values())
        seconds = starts + sum(map(estimator.seconds, lacking.values()))
        why = why_nothing_is_reused(plan, [worker]) or _why_lacking(lacking, stored)
        what = f"{len(lacking)} of {len(tasks)} rows to measure, in {about(seconds)}, because {why}"
    return Work(
        f"Measure {worker.suite} on {backend.describe()}, t{lane.threads}: {what}",
        MeasureSpec(worker=worker, tasks=tasks, cases=cases, after=after),
        needs,
        seconds,
    )


def _why_lacking(lacking: Iterable[RowKey], stored: Mapping[str, StoredRow]) -> str:
    if not stored:
        return "this host has no rows of this version of the backend"

    def why(key: RowKey) -> str:
        if not (found := stored.get(key.id)):
            return "their cases or their code are new"
        return "the worker has changed" if found.row.settled else "they did not pass last time"

    return ", or ".join(dict.fromkeys(map(why, lacking)))
