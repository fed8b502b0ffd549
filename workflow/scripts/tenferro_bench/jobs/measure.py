"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..analysis.quiet import is_disturbed
from ..measure.lacking import StoredLane, Wanted, to_measure
from ..measure.lanes import measure_lanes
from ..model.listing import Listing
from ..model.run import Goal
from ..model.task import RowKey
from ..plan.estimate import Estimator
from ..selection import machines
from ..specs.timing import MeasureSpec, TimingResult, write_results
from ..specs.workers import WorkerSpec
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
    estimators = [Estimator(each.suite, each.backend, each.lane.threads) for each in workers]

    def seconds_of(row: Wanted) -> float:
        return estimators[row.name[0]].seconds(row.task)

    if any(worker.trust == "hello" for worker in workers) or to_measure(lanes, goal):
        measure_lanes(lanes, goal, log, seconds_of, later_s)
    return list(map(_result, planned, lanes))


def _result(planned: MeasureSpec, found: StoredLane) -> TimingResult:
    worker, asked = found.spec.worker, planned.worker.lane
    answers: dict[str, runs.StoredRow] = {}
    for task in planned.tasks:
        stored_key = worker.lane.row_key(reuse.as_taken(task, found.hello))
        answers[asked.row_key(task).id] = found.stored[stored_key.id]
    if not worker.private:
        answers = _without_private_rows(answers, worker, found.cases())
    rows = [each.row for each in answers.values()]
    return TimingResult(
        rows={key: each.ref for key, each in answers.items()},
        checksums={name: checksum_of(name) for name in {a.ref.run for a in answers.values()}},
        hellos=(found.hello,),
        # The result's path names the subject that the plan expected.
        settled=worker.lane.subject == asked.subject and all(row.settled for row in rows),
        disturbed=any(map(is_disturbed, rows)),
    )


def _without_private_rows(
    answers: dict[str, runs.StoredRow], worker: WorkerSpec, cases: Mapping[RowKey, Listing]
) -> dict[str, runs.StoredRow]:
    """Copies rows into a new run if their private run holds anything else.

    Publishing a row shows git the whole run that it is in.
    """
    names = {"profile": worker.profile, "suite": worker.suite, "backend": worker.backend}
    copies: dict[str, runs.StoredRow] = {}
    for name in {found.ref.run for found in answers.values() if found.run.private}:
        stored = runs.read_run(name)
        rows = {
            each.ref.row: each.row.model_copy(update={"case": cases[each.row.key]})
            for each in answers.values()
            if each.ref.run == name
        }
        same_names = (stored.run.suite, stored.run.backend) == (worker.suite, worker.backend)
        if rows != stored.rows or not same_names:
            record = stored.run.model_copy(update=names | {"private": False, "trial": False})
            ignores.hide_new_runs(f"{record.profile}/{record.suite}")
            copies |= runs.write_run(record, worker.lane, list(rows.values())).by_key()
    return {key: copies.get(found.ref.row, found) for key, found in answers.items()}
