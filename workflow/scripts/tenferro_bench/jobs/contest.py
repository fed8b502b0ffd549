"""Sets up the bouts of one comparison, runs them and stores what was seen."""

import itertools
import random
import time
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
from ..model.run import timestamp
from ..model.task import Task
from ..provision import layouts
from ..provision.builds import locked_crates
from ..store.comparisons import StoredPairs, write_pairs
from ..store.folders import seal
from . import machines, reuse
from .entrant import Entrant, timing
from .orders import CompareOrder, MatchOrder, RunsReceipt, WorkerOrder


def contest(
    order: CompareOrder, log_file: Path, planted: Sequence[float] = (), *, unpaired: bool = False
) -> StoredPairs:
    """For each `planted` slowdown, one row chosen at random is repeated with it."""
    started, clock, rule = timestamp(), time.monotonic(), Rule()
    with timing(log_file) as (log, folder), ExitStack() as stack:
        ring = _Ring(log, Scratch(folder), stack)
        bouts = [bout for match in order.matches for bout in ring.bouts(match)]
        if sound := [bout for bout in bouts if bout.open]:
            bouts += [random.choice(sound).again(size) for size in planted]
        in_time = screen_and_confirm(bouts, rule, order.budget_s)
        rows, seconds = [bout.row() for bout in bouts], time.monotonic() - clock
        rows += one_after_the_other(bouts) if unpaired else []
        layouts.make_room()
    run = PairedRun(
        format=1,
        timestamp=started,
        seconds=round(seconds, 1),
        rule=rule,
        runs=tuple(entrant.record(started) for entrant in ring.entrants),
        crates=_changed_crates(ring.entrants),
        out_of_time=not in_time,
    )
    return write_pairs(order.place, order.key, run, rows)


def as_found(planned: CompareOrder) -> CompareOrder:
    """On this node, and with the adapters that compiled."""
    return planned.with_workers(lambda worker: machines.here(worker).as_built())


def hand_in(output: Path, planned: CompareOrder, found: Sequence[StoredPairs]) -> None:
    # The receipt's path names the subjects that were expected.
    expected = planned.with_workers(WorkerOrder.as_built).key == planned.key
    seals = {stored.name: seal(stored.name) for stored in found}
    receipt = RunsReceipt(seals=seals, settled=expected and all(each.settled for each in found))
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
        attempt = Attempt(key, task, self._scratch, entrant.crew.sentinels)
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
