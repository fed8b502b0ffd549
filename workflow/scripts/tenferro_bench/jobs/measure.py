"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .. import console
from ..analysis.quiet import is_disturbed
from ..measure.hellos import hello_now
from ..measure.lacking import StoredLane, Wanted, to_measure
from ..measure.lanes import measure_lanes
from ..model.public import public_build
from ..model.run import Goal, Run
from ..plan.estimate import Estimator
from ..selection import machines
from ..specs.timing import MeasureSpec, TimingResult, write_results
from ..store import ignores, reuse, runs
from ..store.folders import checksum_of


def run(log: Path, output: Path, spec: Path, later_s: float = 0) -> None:
    """`later_s` is about how long the jobs after this one will take."""
    write_results(output, *answer([MeasureSpec.read(spec)], None, log, later_s))


def answer(
    planned: Sequence[MeasureSpec], goal: Goal | None, log: Path, later_s: float = 0
) -> list[TimingResult]:
    workers = [machines.as_found(spec.worker) for spec in planned]
    lanes = [
        StoredLane(spec.model_copy(update={"worker": worker}))
        for spec, worker in zip(planned, workers, strict=True)
    ]
    for lane in lanes:
        _keep_rows_of_the_same_worker(lane)
        if lane.stored and lane.spec.worker.trust == "hello":
            lane.hello = hello_now(lane.spec.worker)
    estimators = [Estimator(each.suite, each.backend, each.lane.threads) for each in workers]

    def seconds_of(row: Wanted) -> float:
        return estimators[row.name[0]].seconds(row.task)

    if to_measure(lanes, goal):
        measure_lanes(lanes, goal, log, seconds_of, later_s)
    return list(map(_result, planned, lanes))


def _result(planned: MeasureSpec, found: StoredLane) -> TimingResult:
    worker, asked = found.spec.worker, planned.worker.lane
    answers: dict[str, runs.StoredRow] = {}
    for task in planned.tasks:
        stored_key = worker.lane.row_key(reuse.as_taken(task, found.hello))
        answers[asked.row_key(task).id] = found.stored[stored_key.id]
    if not worker.private:
        answers = _without_private_rows(answers, found)
    rows = [each.row for each in answers.values()]
    return TimingResult(
        rows={key: each.ref for key, each in answers.items()},
        checksums={name: checksum_of(name) for name in {a.ref.run for a in answers.values()}},
        hellos=(found.hello,),
        # The result's path names the subject that the plan expected.
        settled=worker.lane.subject == asked.subject and all(row.settled for row in rows),
        disturbed=any(map(is_disturbed, rows)),
        paired_for=planned.paired_for,
    )


def _keep_rows_of_the_same_worker(lane: StoredLane) -> None:
    """A commit that changes no byte of the worker takes the rows that the worker has given."""
    spec, worker = lane.spec, lane.spec.worker
    if spec.after or not ((built := worker.built()) and (worker_id := worker.worker_id())):
        return
    settings = worker.machine.host.settings
    found = runs.find_rows_of_worker(worker_id, worker.lane, settings, spec.paired_for)
    if not found:
        return
    lane.hello = found[0].run.worker
    lacking = {(key.workload, key.route): key for key in lane.lacking()}
    kept = [
        replace(each, row=each.row.model_copy(update={"key": key}))
        for each in found
        if (key := lacking.get((each.row.key.workload, each.row.key.route)))
        and each.row.settled
        and each.row.key != key
    ]
    build = public_build(built.build, worker.secrets, worker.lane.salt)

    def with_this_build(run: Run) -> Run:
        taken_at = run.taken_at or (run.build and run.build.source)
        return run.model_copy(update={"build": build, "taken_at": taken_at})

    lane.stored |= _copied([replace(each, run=with_this_build(each.run)) for each in kept], lane)
    if kept:
        console.say(f"{worker.backend} has the same worker as before, so {len(kept)} rows are kept")


def _without_private_rows(
    answers: dict[str, runs.StoredRow], lane: StoredLane
) -> dict[str, runs.StoredRow]:
    """Publishing a row shows git the whole run that it is in, so private rows are copied."""
    copies = _copied({f.ref.row: f for f in answers.values() if f.run.private}.values(), lane)
    return {key: copies.get(found.ref.row, found) for key, found in answers.items()}


def _copied(rows: Iterable[runs.StoredRow], lane: StoredLane) -> dict[str, runs.StoredRow]:
    """Stores the rows again as this lane's, in a new run for each that they come from."""
    by_run = defaultdict(list)
    for each in rows:
        by_run[each.ref.run].append(each)
    worker, cases = lane.spec.worker, lane.cases() if by_run else {}
    own = worker.model_dump(include={"profile", "suite", "backend", "trial"})
    copies: dict[str, runs.StoredRow] = {}
    for alike in by_run.values():
        record = alike[0].run.model_copy(update=own | {"private": worker.private})
        listed = [each.row.model_copy(update={"case": cases[each.row.key]}) for each in alike]
        ignores.hide_new_runs(f"{record.profile}/{record.suite}")
        copies |= runs.write_run(record, worker.lane, listed).by_key()
    return copies
