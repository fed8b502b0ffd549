"""Rules `measure` and `measure_paired`: take the rows of a suite that the store lacks.

There is a job per lane or, if the backends take turns, per thread count.
"""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...analysis.quiet import is_disturbed
from ...catalog.cases import Case
from ...catalog.floors import least_calls
from ...measure.hellos import hello_now
from ...measure.keeping import keep_rows_of_the_same_worker, without_private_rows
from ...measure.lacking import StoredLane, Wanted, to_measure
from ...measure.specs import MeasureSpec, WorkerSpec
from ...model.base import Record
from ...model.durations import about
from ...model.fingerprint import fingerprint
from ...model.listing import FLOOR, Listing
from ...model.run import Goal
from ...model.task import RowKey, Task
from ...selection import machines
from ...selection.backends import ResolvedBackend
from ...selection.request import Request
from ...store import reuse
from ...store.folders import checksum_of
from ...store.runs import StoredRow
from .. import estimate
from ..estimate import Estimator
from ..graph import Job, Plan, Work
from ..results import TimingResult, write_results
from ..timing import TimingJob, why_nothing_is_reused, worker_spec
from .aggregate import LaneSpec
from .build import plan_needs

LATER_S = "TENFERRO_BENCH_LATER_S"
"""The variable that has about how long the jobs after this one will take."""


class LanesSpec(Record):
    lanes: tuple[MeasureSpec, ...]
    goal: Goal | None
    """Set if they take turns."""

    def answer(self, log: Path) -> list[TimingResult]:
        from ...measure.lanes import measure_lanes

        workers = [machines.as_found(spec.worker) for spec in self.lanes]
        lanes = [
            StoredLane(spec.model_copy(update={"worker": worker}))
            for spec, worker in zip(self.lanes, workers, strict=True)
        ]
        for lane in lanes:
            keep_rows_of_the_same_worker(lane)
            if lane.stored and lane.spec.worker.trust == "hello":
                lane.hello = hello_now(lane.spec.worker)
        estimators = [Estimator(each.suite, each.backend, each.lane.threads) for each in workers]

        def seconds_of(row: Wanted) -> float:
            return estimators[row.name[0]].seconds(row.task)

        if to_measure(lanes, self.goal):
            measure_lanes(lanes, self.goal, log, seconds_of, float(os.environ.get(LATER_S, 0)))
        return list(map(_result, self.lanes, lanes))


def run(log: Path, output: Path, spec: Path, *_: Path) -> None:
    write_results(output, *LanesSpec.read(spec).answer(log))


def _result(planned: MeasureSpec, found: StoredLane) -> TimingResult:
    worker, asked = found.spec.worker, planned.worker.lane
    answers: dict[str, StoredRow] = {}
    for task in planned.tasks:
        stored_key = worker.lane.row_key(reuse.as_taken(task, found.hello))
        answers[asked.row_key(task).id] = found.stored[stored_key.id]
    if not worker.private:
        answers = without_private_rows(answers, found)
    # A least call that fails costs its route a floor, and must not make every run try again.
    shown = (t for t, c in zip(planned.tasks, planned.cases, strict=True) if c.section != FLOOR)
    rows = [answers[asked.row_key(task).id].row for task in shown]
    return TimingResult(
        rows={key: each.ref for key, each in answers.items()},
        checksums={name: checksum_of(name) for name in {a.ref.run for a in answers.values()}},
        hellos=(found.hello,),
        # The result's path names the subject that the plan expected.
        settled=worker.lane.subject == asked.subject and all(row.settled for row in rows),
        disturbed=any(map(is_disturbed, rows)),
        paired_for=planned.paired_for,
    )


@dataclass(frozen=True)
class _Lane:
    spec: LaneSpec
    backend: ResolvedBackend
    worker: WorkerSpec
    cases: tuple[Listing, ...]
    tasks: tuple[Task, ...]

    @property
    def key(self) -> str:
        settings = self.worker.machine.host.settings
        return fingerprint(sorted(set(self.spec.keys.values())), self.worker.private, settings)


def lanes_of(
    plan: Plan, request: Request, goal: Goal | None = None, *, floors: bool = False
) -> tuple[list[LaneSpec], list[TimingJob]]:
    """By thread count, and then by backend. With a goal, the backends take turns."""
    effort = plan.requests.config.chosen_effort()
    tasks = {case.listing.id: case.task(effort) for case in request.cases}

    def listed(cases: Sequence[Case]) -> list[tuple[Listing, Task]]:
        least = least_calls(cases) if floors and effort.samples else []
        own = [(case.listing, tasks[case.listing.id]) for case in cases]
        return own + [(case.listing, case.task(effort)) for case in least]

    lanes = [
        _lane(plan, request, backend, threads, listed(cases))
        for backend in request.backends
        for threads, cases in request.cases_at(backend.name).items()
    ]
    lanes.sort(key=lambda lane: lane.spec.threads)
    place = {"profile": request.profile, "suite": request.suite.name}
    jobs = []
    for threads, alike in itertools.groupby(lanes, lambda lane: str(lane.spec.threads)):
        own = list(alike)
        if goal and len(own) > 1:
            key = fingerprint([(lane.spec, lane.key) for lane in own], goal)
            wildcards = {**place, "threads": threads, "key": key}
            work = partial(_work, plan, own, goal)
            jobs.append(TimingJob("measure_paired", wildcards, [e.worker for e in own], work))
            continue
        for lane in own:
            wildcards = {**place, "backend": lane.spec.backend, "threads": threads, "key": lane.key}
            work = partial(_work, plan, [lane], None)
            jobs.append(TimingJob("measure", wildcards, [lane.worker], work))
    return [lane.spec for lane in lanes], jobs


def _lane(
    plan: Plan,
    request: Request,
    backend: ResolvedBackend,
    threads: int,
    cases: Sequence[tuple[Listing, Task]],
) -> _Lane:
    worker = worker_spec(plan, request, backend, threads)
    listings, tasks = tuple(c for c, _ in cases), tuple(backend.routed(t) for _, t in cases)
    keys = {c.id: worker.lane.row_key(task).id for c, task in zip(listings, tasks, strict=True)}
    spec = LaneSpec(suite=request.suite.name, backend=backend.name, threads=threads, keys=keys)
    return _Lane(spec, backend, worker, listings, tasks)


def _stored(plan: Plan, lane: _Lane, goal: Goal | None, *, fresh: bool) -> StoredLane:
    config, worker, forced = plan.requests.config, lane.worker, plan.forcing.rows
    whole = why_nothing_is_reused([worker], fresh=fresh)
    again = () if whole else tuple(forced[key] for key in lane.spec.keys.values() if key in forced)
    spec = MeasureSpec(
        worker=worker,
        tasks=lane.tasks,
        cases=lane.cases,
        after=plan.started if whole or again else None,
        again=again,
        paired_for=worker.suite if goal else None,
        wait_s=config.wait_s,
        retry_disturbed=config.retry_disturbed,
    )
    if (found := StoredLane(spec)).stored and worker.trust == "hello":
        found.hello = hello_now(worker)
    return found


def _work(plan: Plan, lanes: Sequence[_Lane], goal: Goal | None, fresh: bool) -> Work:
    stored = [_stored(plan, lane, goal, fresh=fresh) for lane in lanes]
    wanted = {r.name: r.task for linked in to_measure(stored, goal) for g in linked for r in g}
    specs, seconds, reasons = [], 0.0, []
    needs: list[Job] = []
    for place, (lane, found) in enumerate(zip(lanes, stored, strict=True)):
        own = {key: task for (at, key), task in wanted.items() if at == place}
        # A paired job starts every worker, even one whose rows are all stored.
        tasks = list(own.values()) or list(lane.tasks[:1] if wanted else ())
        worker, its_needs = plan_needs(plan, lane.worker, lane.backend, tasks)
        specs.append(found.spec.model_copy(update={"worker": worker}))
        needs += its_needs
        if own:
            estimator = estimate.Estimator(worker.suite, worker.backend, worker.lane.threads)
            seconds += estimate.PROCESS_S * max(task.effort.rounds for task in own.values())
            seconds += sum(map(estimator.seconds, own.values()))
            reasons += _why_lacking(own, found.lacking(), found.stored)

    workers = [spec.worker for spec in specs]
    if failure := workers[0].machine.failure:
        what, seconds = f"{len(wanted)} rows are unavailable, because {failure.reason}", 0
    elif wanted:
        if goal:
            seconds += goal.further_s(seconds)
        why = why_nothing_is_reused(workers, fresh=fresh) or ", or ".join(dict.fromkeys(reasons))
        if not fresh and any(worker.build for worker in workers):
            why += ". None is, if the build gives a worker that has measured them before"
        rows = sum(len(set(lane.spec.keys.values())) for lane in lanes)
        what = f"{len(wanted)} of {rows} rows to measure, in {about(seconds)}, because {why}"
    else:
        what = "every row is stored, so they are only listed"
    backends = " and ".join(lane.backend.describe() for lane in lanes)
    return Work(
        f"Measure {workers[0].suite} on {backends}, t{workers[0].lane.threads}: {what}",
        LanesSpec(lanes=tuple(specs), goal=goal),
        needs,
        seconds,
    )


def _why_lacking(
    wanted: Iterable[RowKey], lacking: Mapping[RowKey, Task], stored: Mapping[str, StoredRow]
) -> list[str]:
    def why(key: RowKey) -> str:
        if not stored:
            return "this host has no rows of this version of the backend"
        if key not in lacking:
            return "they must take turns with the other backends"
        if not (found := stored.get(key.id)):
            return "their cases or their code are new"
        if is_disturbed(found.row):
            return "they were disturbed"
        return "the worker has changed" if found.row.settled else "they did not pass last time"

    return list(map(why, wanted))
