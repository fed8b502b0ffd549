"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from .. import console
from ..measure.countdown import Countdown
from ..measure.recorder import Recorder, timing
from ..measure.rounds import measure
from ..measure.scratch import Scratch
from ..model.listing import Listing
from ..model.run import Hello, Row, Run, timestamp
from ..model.task import Lane, RowKey
from ..plan import estimate
from ..selection import machines
from ..specs.timing import MeasureSpec, TimingResult, write_results
from ..specs.workers import WorkerSpec
from ..store import ignores, reuse, runs
from ..store.folders import checksum_of

_PART_S = 180
"""A longer job is measured and stored in parts, so that an interruption costs only one."""


def run(log: Path, output: Path, spec: Path, later_s: float = 0) -> None:
    """`later_s` is about how long the jobs after this one will take."""
    write_results(output, answer(MeasureSpec.read(spec), log, later_s))


def answer(planned: MeasureSpec, log: Path, later_s: float = 0) -> TimingResult:
    spec = planned.model_copy(update={"worker": machines.as_found(planned.worker)})
    asked, lane = planned.worker.lane, spec.worker.lane
    stored = runs.find_rows(lane, spec.after)
    hello = reuse.last_hello(stored)
    if spec.worker.trust == "hello" or reuse.lacking(lane, spec.tasks, stored, hello):
        hello = _measure(spec, stored, log, later_s)
    answers = {
        asked.row_key(task).id: stored[lane.row_key(reuse.as_taken(task, hello)).id]
        for task in spec.tasks
    }
    if not spec.worker.private:
        answers = _without_private_rows(answers, spec.worker, _cases_by_row(spec, hello))
    return TimingResult(
        rows={key: found.ref for key, found in answers.items()},
        checksums={name: checksum_of(name) for name in {f.ref.run for f in answers.values()}},
        hellos=(hello,),
        # The result's path names the subject that the plan expected.
        settled=lane.subject == asked.subject and all(f.row.settled for f in answers.values()),
    )


def _cases_by_row(spec: MeasureSpec, hello: Hello | None) -> dict[str, Listing]:
    """Where several cases are one row, the first."""
    keys = [spec.worker.lane.row_key(reuse.as_taken(task, hello)).id for task in spec.tasks]
    return dict(zip(reversed(keys), reversed(spec.cases), strict=True))


def _measure(
    spec: MeasureSpec, stored: dict[str, runs.StoredRow], log_file: Path, later_s: float
) -> Hello | None:
    """Adds the new rows to `stored`, and returns the hello by which to look them up."""
    worker, lane = spec.worker, spec.worker.lane
    estimator = estimate.Estimator(worker.suite, worker.backend, lane.threads)
    with timing(log_file) as (log, folder):
        scratch = Scratch(folder)
        recorder = Recorder(worker, log, scratch=scratch.folder)
        try:
            recorder.greet()
            hello = recorder.hello
            if not hello and worker.trust == "key":  # Its stored rows stand, though it is not here.
                hello = reuse.last_hello(stored)
            tasks, rows = reuse.lacking(lane, spec.tasks, stored, hello), []
            for key, task in list(tasks.items()):
                if failure := recorder.failure_of(task):
                    rows.append(Row(key=key, task=tasks.pop(key), **failure.model_dump()))
            expected_s = {key: estimator.seconds(task) for key, task in tasks.items()}
            countdown = Countdown(expected_s, later_s)
            parts, cases = list(parts_of(expected_s)), _cases_by_row(spec, hello)
            for number, part in enumerate(parts, 1):
                started, own = timestamp(), {key: tasks[key] for key in part}
                title = f"{worker.suite}, {worker.backend}, t{lane.threads}"
                if len(parts) > 1:
                    title += f", part {number} of {len(parts)}"
                rows += measure(own, recorder.worker, scratch, title, countdown) if own else []
                new = _store(recorder, started, rows, cases)
                if recorder.hello and any(each.row.status == "failed" for each in new.values()):
                    console.say(f"The worker's log is {log_file}")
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


def _store(
    recorder: Recorder, started: str, rows: list[Row], cases: Mapping[str, Listing]
) -> dict[str, runs.StoredRow]:
    if not rows:
        return {}
    recorder.worker.stop()
    peaks = recorder.peaks(rows)
    record = recorder.record(started, peaks)
    recorder.worker.probes.clear()
    return _write(
        record,
        recorder.spec.lane,
        [recorder.to_store(row, peaks, cases[row.key.id]) for row in rows],
    )


def _write(record: Run, lane: Lane, rows: list[Row]) -> dict[str, runs.StoredRow]:
    ignores.hide_new_runs(f"{record.profile}/{record.suite}")
    return runs.write_run(record, lane, rows).by_key()


def _without_private_rows(
    answers: dict[str, runs.StoredRow], worker: WorkerSpec, cases: Mapping[str, Listing]
) -> dict[str, runs.StoredRow]:
    """Git takes a run whole, so rows are copied out of a trial's run that holds anything else."""
    names = {"profile": worker.profile, "suite": worker.suite, "backend": worker.backend}
    copies: dict[str, runs.StoredRow] = {}
    for name in {found.ref.run for found in answers.values() if found.run.private}:
        stored = runs.read_run(name)
        rows = {
            each.ref.row: each.row.model_copy(update={"case": cases[each.ref.row]})
            for each in answers.values()
            if each.ref.run == name
        }
        same_names = (stored.run.suite, stored.run.backend) == (worker.suite, worker.backend)
        if rows != stored.rows or not same_names:
            record = stored.run.model_copy(update=names | {"private": False, "trial": False})
            copies |= _write(record, worker.lane, list(rows.values()))
    return {key: copies.get(found.ref.row, found) for key, found in answers.items()}
