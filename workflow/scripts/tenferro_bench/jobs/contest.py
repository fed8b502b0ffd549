"""Sets up the bouts of one comparison, runs them and stores what was seen."""

import itertools
import random
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from ..measure.attempt import Attempt
from ..measure.bout import Bout
from ..measure.corner import Corner
from ..measure.pairs import screen_and_confirm
from ..measure.scratch import Scratch
from ..measure.unpaired import one_after_the_other
from ..model.comparison import PairedRun, Rule
from ..model.places import write_atomically
from ..model.run import FORMAT, timestamp
from ..model.stopwatch import Stopwatch
from ..model.task import Task
from ..provision import layouts
from ..provision.builds import locked_crates
from ..store import ignores
from ..store.comparisons import StoredPairs, write_pairs
from ..store.folders import seal
from . import machines, reuse
from .entrant import Entrant, timing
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
    started, watch, rule = timestamp(), Stopwatch(), earlier.run.rule if earlier else Rule()
    with timing(log_file) as (log, folder), ExitStack() as stack:
        ring = _Ring(log, Scratch(folder), stack)
        bouts = [bout for match in order.matches for bout in ring.bouts(match)]
        if sound := [bout for bout in bouts if bout.open]:
            bouts += [random.choice(sound).again(size, rare=rare) for size, rare in planted]
        if earlier:
            _go_on_from(earlier, bouts, ring.entrants)
        pairs = sum(len(bout.firsts) for bout in bouts)
        in_time = screen_and_confirm(bouts, rule, order.budget_s, watch)
        if earlier and not in_time and pairs == sum(len(bout.firsts) for bout in bouts):
            return earlier
        rows, seconds = [bout.row() for bout in bouts], watch.seconds()
        rows += one_after_the_other(bouts) if unpaired else []
        layouts.make_room()
    peaks = [
        entrant.peaks([row.rows[index % 2] for row in rows if index in row.runs])
        for index, entrant in enumerate(ring.entrants)
    ]
    for place, row in enumerate(rows):
        sides = zip(row.runs, row.rows, strict=True)
        stored = tuple(ring.entrants[index].to_store(own, peaks[index]) for index, own in sides)
        rows[place] = row.model_copy(update={"rows": stored})
    run = PairedRun(
        format=FORMAT,
        timestamp=started,
        seconds=round(seconds + (earlier.run.seconds if earlier else 0), 1),
        rule=rule,
        runs=tuple(
            each.record(started, own) for each, own in zip(ring.entrants, peaks, strict=True)
        ),
        crates=_changed_crates(ring.entrants),
        out_of_time=not in_time,
    )
    ignores.hide_new_runs(order.place)
    return write_pairs(order.place, order.key, run, rows)


def _go_on_from(earlier: StoredPairs, bouts: Sequence[Bout], entrants: Sequence[Entrant]) -> None:
    rows = {asked: row for row in earlier.rows for asked in row.asked}
    for bout in bouts:
        bout.go_on_from(rows[bout.asked[0]])
    for entrant, run in zip(entrants, earlier.run.runs, strict=True):
        entrant.crew.sentinels.surroundings += run.surroundings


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
        self.entrants: list[Entrant] = []
        """Baselines and candidates in alternation."""
        self._log, self._scratch, self._stack = log, scratch, stack

    def bouts(self, match: MatchOrder) -> list[Bout]:
        ours, theirs = (
            Entrant(worker, self._log, workers=2, scratch=self._scratch.folder)
            for worker in match.workers
        )
        one_build = bool(ours.built and theirs.built and ours.built.worker == theirs.built.worker)
        corners = self._corner(ours, one_build), self._corner(theirs, one_build)
        bouts: dict[tuple[str, str], Bout] = {}
        for asked, tasks in match.tasks.items():
            attempts = self._attempt(ours, tasks[0]), self._attempt(theirs, tasks[1])
            if attempts[0].task.allocates != attempts[1].task.allocates:
                allocating = next(attempt for attempt in attempts if attempt.task.allocates)
                allocating.close("unsupported", "it allocates where the other side reuses")
            keys = attempts[0].key.id, attempts[1].key.id
            bouts.setdefault(keys, Bout([], corners, attempts)).asked.append(asked)
        return list(bouts.values())

    def _corner(self, entrant: Entrant, one_build: bool) -> Corner:
        self._stack.callback(entrant.crew.dismiss)
        entrant.crew.sentinels.sample()
        entrant.greet()
        entrant.crew.dismiss()
        self.entrants.append(entrant)
        pool = None
        if entrant.built and layouts.can_shuffle(build := entrant.built.worker.parent):
            pool = self._stack.enter_context(layouts.Layouts(build, replacing=one_build))
        return Corner(len(self.entrants) - 1, entrant.crew, pool, self._scratch.folder)

    def _attempt(self, entrant: Entrant, asked: Task) -> Attempt:
        task = reuse.as_taken(asked, entrant.hello)
        key = entrant.order.lane.row_key(task)
        attempt = Attempt(key, task, self._scratch)
        if trouble := entrant.trouble_with(task):
            attempt.close(trouble.status, trouble.reason)
        return attempt


def _changed_crates(entrants: Sequence[Entrant]) -> dict[str, tuple[str | None, str | None]]:
    locks: tuple[dict[str, str], dict[str, str]] = {}, {}
    for lock, entrant in zip(itertools.cycle(locks), entrants):
        if entrant.built and entrant.built.build.lock:
            lock |= locked_crates(entrant.built.build.key)
    before, after = locks
    names = sorted(before | after) if before and after else []
    return {n: (before.get(n), after.get(n)) for n in names if before.get(n) != after.get(n)}
