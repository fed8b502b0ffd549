"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from .. import console
from ..measure.countdown import Countdown
from ..measure.rounds import measure
from ..measure.scratch import Scratch
from ..model.places import write_atomically
from ..model.run import Hello, Row, Run, timestamp
from ..model.task import Lane, RowKey
from ..store import ignores, runs
from ..store.folders import seal
from . import estimate, machines, reuse
from .entrant import Recorder, timing
from .orders import MeasureOrder, MeasureReceipt, WorkerOrder, log_path, order_path

_PART_S = 180
"""A longer job is measured and stored in parts, so that an interruption costs only one."""


def run(output: Path) -> None:
    order = MeasureOrder.model_validate_json(order_path(output).read_bytes())
    asked = order.worker.lane
    order = order.model_copy(update={"worker": machines.here(order.worker).as_built()})
    lane = order.worker.lane
    stored = runs.find_rows(lane, order.after)
    hello = reuse.last_hello(stored)
    if order.worker.trust == "hello" or reuse.lacking(lane, order.tasks, stored, hello):
        hello = _measure(order, stored, output)
    answers = {
        asked.row_key(task).id: stored[lane.row_key(reuse.as_taken(task, hello)).id]
        for task in order.tasks
    }
    if not order.worker.private:
        answers = _without_private_rows(answers, order.worker)
    receipt = MeasureReceipt(
        rows={key: found.ref for key, found in answers.items()},
        seals={name: seal(name) for name in {found.ref.run for found in answers.values()}},
        hellos=(hello,),
        # This receipt's path names the subject that was expected.
        settled=lane.subject == asked.subject
        and all(found.row.settled for found in answers.values()),
    )
    write_atomically(output, receipt.model_dump_json())


def _measure(order: MeasureOrder, stored: dict[str, runs.StoredRow], output: Path) -> Hello | None:
    """Adds the new rows to `stored`, and returns the hello by which to look them up."""
    worker, lane = order.worker, order.worker.lane
    estimator = estimate.Estimator(worker.suite, worker.backend, lane.threads)
    with timing(log_path(output)) as (log, folder):
        scratch = Scratch(folder)
        recorder = Recorder(worker, log, scratch=scratch.folder)
        try:
            recorder.greet()
            hello = recorder.hello
            if not hello and worker.trust == "key":  # Its stored rows stand, though it is not here.
                hello = reuse.last_hello(stored)
            tasks, rows = reuse.lacking(lane, order.tasks, stored, hello), []
            for key, task in list(tasks.items()):
                if failure := recorder.failure_of(task):
                    rows.append(Row(key=key, task=tasks.pop(key), **failure.model_dump()))
            expected_s = {key: estimator.seconds(task) for key, task in tasks.items()}
            countdown = Countdown(expected_s, estimate.seconds_after(output))
            parts = list(parts_of(expected_s))
            for number, part in enumerate(parts, 1):
                started, own = timestamp(), {key: tasks[key] for key in part}
                title = f"{worker.suite}, {worker.backend}, t{lane.threads}"
                title += f", part {number} of {len(parts)}" * (len(parts) > 1)
                rows += measure(own, recorder.worker, scratch, title, countdown) if own else []
                new = _store(recorder, started, rows)
                if recorder.hello and any(each.row.status == "failed" for each in new.values()):
                    console.say(f"The worker's log is {log_path(output)}")
                stored |= new
                rows = []
        finally:
            recorder.worker.stop()
    return hello


def parts_of(expected_s: Mapping[RowKey, float]) -> Iterator[list[RowKey]]:
    """At least one. Neighbours stay together, since they often share their inputs."""
    part: list[RowKey] = []
    seconds = 0.0
    for key, own in expected_s.items():
        if part and seconds + own > _PART_S:
            yield part
            part, seconds = [], 0
        part.append(key)
        seconds += own
    yield part


def _store(recorder: Recorder, started: str, rows: list[Row]) -> dict[str, runs.StoredRow]:
    if not rows:
        return {}
    recorder.worker.stop()
    peaks = recorder.peaks(rows)
    record = recorder.record(started, peaks)
    recorder.worker.probes.clear()
    return _write(record, recorder.order.lane, [recorder.to_store(row, peaks) for row in rows])


def _write(record: Run, lane: Lane, rows: list[Row]) -> dict[str, runs.StoredRow]:
    ignores.hide_new_runs(f"{record.profile}/{record.suite}")
    return runs.write_run(record, lane, rows).by_key()


def _without_private_rows(
    answers: dict[str, runs.StoredRow], worker: WorkerOrder
) -> dict[str, runs.StoredRow]:
    """Git takes a run whole, so rows are copied out of a trial's run that holds anything else."""
    names = {"profile": worker.profile, "suite": worker.suite, "backend": worker.backend}
    copies: dict[str, runs.StoredRow] = {}
    for name in {found.ref.run for found in answers.values() if found.run.private}:
        stored = runs.read_run(name)
        rows = {each.ref.row: each.row for each in answers.values() if each.ref.run == name}
        same_names = (stored.run.suite, stored.run.backend) == (worker.suite, worker.backend)
        if rows.keys() != stored.rows.keys() or not same_names:
            record = stored.run.model_copy(update=names | {"private": False})
            copies |= _write(record, worker.lane, list(rows.values()))
    return {key: copies.get(found.ref.row, found) for key, found in answers.items()}
