"""Sets up the bouts of one comparison, runs them and stores what was seen."""

import itertools
import random
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from ..measure.paired.row import PendingPairedRow
from ..measure.paired.schedule import screen_and_confirm
from ..measure.paired.side import Side
from ..measure.paired.unpaired import one_after_the_other
from ..measure.pending import PendingRow
from ..measure.scratch import Scratch
from ..model.comparison import PairedRun, Rule
from ..model.places import write_atomically
from ..model.run import FORMAT, timestamp
from ..model.stopwatch import Stopwatch
from ..model.task import Task
from ..provision import link_orders
from ..provision.builds import locked_crates
from ..store import ignores
from ..store.comparisons import StoredPairs, write_pairs
from ..store.folders import seal
from . import machines, reuse
from .entrant import Recorder, timing
from .orders import CompareOrder, MatchOrder, RunsReceipt, WorkerOrder


def contest(
    order: CompareOrder,
    log_file: Path,
    planted: Sequence[tuple[float, bool]] = (),
    *,
    unpaired: bool = False,
    earlier: StoredPairs | None = None,
) -> StoredPairs:
    """For each `planted` slowdown, one row chosen at random is repeated with it.

    An `earlier` comparison that ran out of time is continued. A new start would give it a second
    chance to pass.
    """
    started, stopwatch, rule = timestamp(), Stopwatch(), earlier.run.rule if earlier else Rule()
    with timing(log_file) as (log, folder), ExitStack() as stack:
        ring = _Ring(log, Scratch(folder), stack)
        bouts = [bout for match in order.matches for bout in ring.bouts(match)]
        if sound := [bout for bout in bouts if bout.open]:
            bouts += [random.choice(sound).again(size, rare=rare) for size, rare in planted]
        if earlier:
            _go_on_from(earlier, bouts, ring.recorders)
        pairs = sum(len(bout.firsts) for bout in bouts)
        in_time = screen_and_confirm(bouts, rule, order.budget_s, stopwatch)
        if earlier and not in_time and pairs == sum(len(bout.firsts) for bout in bouts):
            return earlier
        rows, seconds = [bout.result() for bout in bouts], stopwatch.seconds()
        rows += one_after_the_other(bouts) if unpaired else []
        link_orders.remove_old()
    peaks = [
        recorder.peaks([row.rows[index % 2] for row in rows if index in row.runs])
        for index, recorder in enumerate(ring.recorders)
    ]
    for place, row in enumerate(rows):
        sides = zip(row.runs, row.rows, strict=True)
        stored = tuple(ring.recorders[index].to_store(own, peaks[index]) for index, own in sides)
        rows[place] = row.model_copy(update={"rows": stored})
    run = PairedRun(
        format=FORMAT,
        timestamp=started,
        seconds=round(seconds + (earlier.run.seconds if earlier else 0), 1),
        rule=rule,
        runs=tuple(
            each.record(started, own) for each, own in zip(ring.recorders, peaks, strict=True)
        ),
        crates=_changed_crates(ring.recorders),
        out_of_time=not in_time,
    )
    ignores.hide_new_runs(order.place)
    return write_pairs(order.place, order.key, run, rows)


def _go_on_from(
    earlier: StoredPairs, bouts: Sequence[PendingPairedRow], recorders: Sequence[Recorder]
) -> None:
    rows = {asked: row for row in earlier.rows for asked in row.asked}
    for bout in bouts:
        bout.go_on_from(rows[bout.asked[0]])
    for recorder, run in zip(recorders, earlier.run.runs, strict=True):
        recorder.worker.probes.surroundings += run.surroundings


def as_found(planned: CompareOrder) -> CompareOrder:
    """On this node, and with the adapters that compiled."""
    return planned.with_workers(lambda worker: machines.here(worker).as_built())


def hand_in(
    output: Path, planned: CompareOrder, found: Sequence[StoredPairs], *, whole: bool = True
) -> None:
    # The receipt's path names the subjects that were expected.
    expected = planned.with_workers(WorkerOrder.as_built).key == planned.key
    seals = {stored.name: seal(stored.name) for stored in found}
    settled = whole and expected and all(each.settled for each in found)
    receipt = RunsReceipt(seals=seals, settled=settled, hellos=found[-1].hellos)
    write_atomically(output, receipt.model_dump_json())


class _Ring:
    def __init__(self, log: BinaryIO, scratch: Scratch, stack: ExitStack) -> None:
        self.recorders: list[Recorder] = []
        """Baselines and candidates in alternation."""
        self._log, self._scratch, self._stack = log, scratch, stack

    def bouts(self, match: MatchOrder) -> list[PendingPairedRow]:
        ours, theirs = (
            Recorder(worker, self._log, workers=2, scratch=self._scratch.folder)
            for worker in match.workers
        )
        one_build = bool(ours.built and theirs.built and ours.built.worker == theirs.built.worker)
        corners = self._corner(ours, one_build), self._corner(theirs, one_build)
        bouts: dict[tuple[str, str], PendingPairedRow] = {}
        for asked, tasks in match.tasks.items():
            attempts = self._attempt(ours, tasks[0]), self._attempt(theirs, tasks[1])
            if attempts[0].task.allocates != attempts[1].task.allocates:
                allocating = next(attempt for attempt in attempts if attempt.task.allocates)
                allocating.close("unsupported", "it allocates where the other side reuses")
            keys = attempts[0].key.id, attempts[1].key.id
            bouts.setdefault(keys, PendingPairedRow([], corners, attempts)).asked.append(asked)
        return list(bouts.values())

    def _corner(self, recorder: Recorder, one_build: bool) -> Side:
        self._stack.callback(recorder.worker.stop)
        recorder.worker.probes.sample()
        recorder.greet()
        recorder.worker.stop()
        self.recorders.append(recorder)
        pool = None
        if recorder.built and link_orders.can_shuffle(build := recorder.built.worker.parent):
            pool = self._stack.enter_context(link_orders.LinkOrders(build, replacing=one_build))
        return Side(len(self.recorders) - 1, recorder.worker, pool, self._scratch.folder)

    def _attempt(self, recorder: Recorder, asked: Task) -> PendingRow:
        task = reuse.as_taken(asked, recorder.hello)
        key = recorder.order.lane.row_key(task)
        attempt = PendingRow(key, task, self._scratch)
        if failure := recorder.failure_of(task):
            attempt.close(failure.status, failure.reason)
        return attempt


def _changed_crates(recorders: Sequence[Recorder]) -> dict[str, tuple[str | None, str | None]]:
    locks: tuple[dict[str, str], dict[str, str]] = {}, {}
    for lock, recorder in zip(itertools.cycle(locks), recorders):
        if recorder.built and recorder.built.build.lock:
            lock |= locked_crates(recorder.built.build.key)
    before, after = locks
    names = sorted(before | after) if before and after else []
    return {n: (before.get(n), after.get(n)) for n in names if before.get(n) != after.get(n)}
