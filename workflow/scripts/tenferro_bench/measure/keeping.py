"""Stores rows again under another lane, which then need not be measured."""

from collections.abc import Iterable
from dataclasses import replace

from .. import console
from ..measure.lacking import StoredLane
from ..model.public import public_build
from ..model.run import Run
from ..model.text import grouped
from ..store import ignores, runs


def keep_rows_of_the_same_worker(lane: StoredLane) -> None:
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


def without_private_rows(
    answers: dict[str, runs.StoredRow], lane: StoredLane
) -> dict[str, runs.StoredRow]:
    """Publishing a row shows git the whole run that it is in, so private rows are copied."""
    copies = _copied({f.ref.row: f for f in answers.values() if f.run.private}.values(), lane)
    return {key: copies.get(found.ref.row, found) for key, found in answers.items()}


def _copied(rows: Iterable[runs.StoredRow], lane: StoredLane) -> dict[str, runs.StoredRow]:
    """Stores the rows again as this lane's, in a new run for each that they come from."""
    by_run = grouped(rows, lambda each: each.ref.run)
    worker, cases = lane.spec.worker, lane.cases() if by_run else {}
    own = worker.model_dump(include={"profile", "suite", "backend", "trial"})
    copies: dict[str, runs.StoredRow] = {}
    for alike in by_run.values():
        record = alike[0].run.model_copy(update=own | {"private": worker.private})
        listed = [each.row.model_copy(update={"case": cases[each.row.key]}) for each in alike]
        ignores.hide_new_runs(f"{record.profile}/{record.suite}")
        copies |= runs.write_run(record, worker.lane, listed).by_key()
    return copies
