"""A job's work on its lanes: starts their workers, measures what is lacking and stores it."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from .. import console
from ..model.run import Goal, PairedJob, Row, timestamp
from ..store import ignores, runs
from .core import Core
from .countdown import Countdown
from .lacking import Linked, RowName, StoredLane, Wanted, to_measure
from .pending import PendingRow
from .probe import Probe
from .recorder import Recorder, timing
from .round import Member
from .schedules import Rounds
from .scratch import Scratch

T = TypeVar("T")

_PART_S = 180
"""A longer job is measured and stored in parts, so that an interruption costs only one."""


def measure_lanes(
    lanes: Sequence[StoredLane],
    goal: Goal | None,
    log_file: Path,
    seconds_of: Callable[[Wanted], float],
    later_s: float,
) -> None:
    """Gives each lane its new rows, and the hello by which to look them up."""
    with timing(log_file) as (log, folder), ExitStack() as stack:
        scratch, recorders = Scratch(folder), []
        for lane in lanes:
            recorder = Recorder(lane.spec.worker, log, len(lanes), scratch.folder)
            recorders.append(recorder)
            stack.callback(recorder.worker.stop)
            recorder.greet()
            # If a worker that is trusted by its key does not start, its stored rows stay valid.
            if recorder.hello or lane.spec.worker.trust != "key":
                lane.hello = recorder.hello
        rows, failing = _known_failures(lanes, recorders)
        wanted = to_measure(lanes, goal, but=failing)
        seconds = [sum(seconds_of(row) for group in each for row in group) for each in wanted]
        expected_s = {row.name[1]: seconds_of(row) for each in wanted for g in each for row in g}
        countdown = Countdown(expected_s, later_s)
        parts = list(parts_of(dict(enumerate(seconds))))
        first = lanes[0].spec
        core = Core(Probe(first.worker.machine.host, recorders[0].worker.launch.cpus), first.wait_s)
        backends = " and ".join(lane.spec.worker.backend for lane in lanes)
        for number, part in enumerate(parts, 1):
            title = f"{first.worker.suite}, {backends}, t{first.worker.lane.threads}"
            if len(parts) > 1:
                title += f", part {number} of {len(parts)}"
            started, groups = timestamp(), [group for at in part for group in wanted[at]]
            if groups:
                members = _members(groups, recorders, scratch)
                paired = PairedJob(id=secrets.token_hex(8), goal=goal) if goal else None
                rounds = Rounds([[members[r.name] for r in g] for g in groups], core, title, paired)
                rounds.run(countdown, sum(seconds[at] for at in part) / sum(seconds))
                rows |= {name: rounds.result(member.row) for name, member in members.items()}
            if _store(lanes, recorders, started, rows):
                console.say(f"The worker's log is {log_file}")
            rows = {}


def parts_of(expected_s: Mapping[T, float]) -> Iterator[list[T]]:
    """Yields at least one part. Neighbours stay together, since they often share their inputs."""
    part: list[T] = []
    seconds = 0.0
    for key, own in expected_s.items():
        if part and seconds + own > _PART_S:
            yield part
            part, seconds = [], 0
        part.append(key)
        seconds += own
    yield part


def _known_failures(
    lanes: Sequence[StoredLane], recorders: Sequence[Recorder]
) -> tuple[dict[RowName, Row], set[RowName]]:
    """The rows to store for what the workers cannot do, and the names of all such rows."""
    rows, failing = {}, set()
    for place, (lane, recorder) in enumerate(zip(lanes, recorders, strict=True)):
        lacking = lane.lacking()
        for name, task, _ in lane.wanted(place):
            if failure := recorder.failure_of(task):
                failing.add(name)
                if name[1] in lacking:
                    rows[name] = Row(key=name[1], task=task, **failure.model_dump())
    return rows, failing


def _members(
    groups: Linked, recorders: Sequence[Recorder], scratch: Scratch
) -> dict[RowName, Member]:
    tasks = {row.name: row.task for group in groups for row in group}
    return {
        (place, key): Member(recorders[place].worker, PendingRow(key, task, scratch))
        for (place, key), task in tasks.items()
    }


def _store(
    lanes: Sequence[StoredLane],
    recorders: Sequence[Recorder],
    started: str,
    rows: Mapping[RowName, Row],
) -> bool:
    """Returns whether a worker that started has a failed row."""
    for recorder in recorders:
        recorder.worker.stop()
    failed = False
    for place, (lane, recorder) in enumerate(zip(lanes, recorders, strict=True)):
        if not (own := [row for name, row in rows.items() if name[0] == place]):
            continue
        peaks, cases = recorder.peaks(own), lane.cases()
        own = [recorder.to_store(row, peaks, cases[row.key]) for row in own]
        record = recorder.record(started, peaks)
        recorder.worker.surroundings.clear()
        ignores.hide_new_runs(f"{record.profile}/{record.suite}")
        lane.stored |= runs.write_run(record, recorder.spec.lane, own).by_key()
        failed |= bool(recorder.hello) and any(row.status == "failed" for row in own)
    return failed
