"""A suite's schedules: a fixed number of rounds on a quiet core, and then more to a precision.

A comparison's is in paired/schedule.py.
"""

import itertools
import random
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext

from ..analysis import tail
from ..analysis.quiet import quiet_rounds
from ..analysis.ratios import paired_ratio
from ..console import Progress
from ..model.run import PairedJob, Row
from ..model.stopwatch import Stopwatch
from .core import Core
from .countdown import Countdown
from .pending import PendingRow
from .round import Member, Part, Round, one_pass, shuffled

Group = Sequence[Member]
"""Rows that take turns, each on a worker of its own. A row may be in several groups."""

_MOST_TRIES = 4
"""Per batch that is wanted. One row must not use up all of a job's waiting."""

_FIRST_LOOK, _SECOND_LOOK = 1.1, (3, 5)
"""The lengths of a round's long batches, as multiples of `tail_ns`. The second follows only where
the first found a gap, and is long enough to say how large the cost is."""


class Rounds:
    def __init__(
        self, groups: Sequence[Group], core: Core, title: str, paired: PairedJob | None = None
    ) -> None:
        self._groups, self._core, self._title, self._paired = groups, core, title, paired
        self._workers = list(dict.fromkeys(member.worker for g in groups for member in g))
        self._index = 0

    def run(self, countdown: Countdown | None = None, share: float = 1) -> None:
        """These groups have this `share` of a paired run's budget."""
        stopwatch = Stopwatch()
        for worker in self._workers:
            worker.look_around()
        self._take_planned_rounds(countdown)
        first_s = stopwatch.seconds()
        self._repeat_the_disturbed()
        if self._paired:
            self._narrow(self._paired.goal.precision, self._paired.goal.further_s(first_s, share))
        self._core.probe.remember()

    def result(self, pending: PendingRow) -> Row:
        if not (row := pending.result()).timed:
            return row
        best_ns = self._core.probe.best_ns
        return row.model_copy(update={"best_probe_ns": best_ns, "paired": self._paired})

    def _take_planned_rounds(self, countdown: Countdown | None) -> None:
        rounds = max(map(_rounds_of, self._groups), default=0)

        def advance(group: Group) -> None:
            keys, share = [member.row.key for member in group], 1 / _rounds_of(group)
            left = f", {countdown.after(keys, share)}" if countdown else ""
            progress.advance(f"round {self._index + 1} of {rounds}{left}")

        with Progress(self._title, sum(map(_rounds_of, self._groups))) as progress:
            for _ in range(rounds):
                self._round(lambda group: self._index < _rounds_of(group), advance)

    def _repeat_the_disturbed(self) -> None:
        """A round can turn out to have been disturbed, once the core has shown a better speed."""

        def lacks_a_quiet_round(row: PendingRow) -> bool:
            quiet = quiet_rounds(row.rounds, self._core.probe.best_ns)
            timed = row.open and row.task.effort.samples and not row.task.metered
            return bool(timed) and len(quiet) < row.task.effort.rounds

        def wanted(group: Group) -> bool:
            return self._core.may_wait and any(lacks_a_quiet_round(row) for _, row in group)

        with self._core.as_waiting():
            for _ in range(max(map(_rounds_of, self._groups), default=0)):
                if not self._further_round(wanted, "again, for a quiet core"):
                    break

    def _narrow(self, precision: float, budget_s: float) -> None:
        stopwatch = Stopwatch()

        def wanted(group: Group) -> bool:
            rows = [row for _, pending in group if (row := self.result(pending)).timed]
            ratios = itertools.starmap(paired_ratio, itertools.combinations(rows, 2))
            wide = any(ratio and not ratio.is_within(precision) for ratio in ratios)
            return wide and stopwatch.seconds() < budget_s

        while self._further_round(wanted, "whose intervals are wide"):
            pass

    def _further_round(self, wanted: Callable[[Group], bool], why: str) -> bool:
        """Returns whether any group wanted it."""
        if count := sum(map(wanted, self._groups)):
            with Progress(f"{self._title}, round {self._index + 1}, {why}", count) as progress:
                self._round(wanted, lambda _: progress.advance(""))
        return bool(count)

    def _round(self, wanted: Callable[[Group], bool], done: Callable[[Group], object]) -> None:
        def take(number: int) -> None:
            if wanted(group := self._groups[number]):
                pair = (self._index, number) if self._paired else None
                take_round(group, self._index, self._core, pair)
                done(group)

        one_pass(shuffled(range(len(self._groups))), take, self._workers)
        self._index += 1
        for worker in self._workers:
            worker.look_around()


def _rounds_of(group: Group) -> int:
    return max(member.row.task.effort.rounds for member in group)


def take_round(group: Group, index: int, core: Core, pair: tuple[int, int] | None = None) -> None:
    """A row that has a process to itself waits for a quiet core only before that process starts:
    a first call cannot be repeated, and a meter would count the wait."""
    if not (members := [member for member in group if member.row.open]):
        return
    started, waited_s = time.perf_counter_ns(), core.waited_s
    this, effort = Round(shuffled(members)), members[0].row.task.effort
    alone = [w for w, row in members if (row.task.nth_call and effort.samples) or row.task.metered]
    with ExitStack() as stack:
        for worker in alone:
            stack.enter_context(worker.from_cold())
        # A batch that was sized on a slow core would be too short.
        if effort.samples and (alone or not all(row.batch for _, row in members)):
            core.wait()
        this.load(check=index >= effort.rounds - 1)
        this.warm_up(effort.warmups)
        slow = any(row.batch and row.batch.slow for _, row in members)
        wanted = 1 if slow else effort.samples_in(index % effort.rounds)
        _take_quiet_turns(this, wanted, core, repeatable=not alone)
        for part in this.timed:
            _look_for_a_rare_cost(part, core)
        this.end(pair=pair)
    # The next run's estimate rests on this, and that run may not have to wait.
    spent_ns = time.perf_counter_ns() - started - round(1e9 * (core.waited_s - waited_s))
    for _, row in members:
        row.spent_ns += max(0, spent_ns) // len(members)


def _take_quiet_turns(this: Round, wanted: int, core: Core, *, repeatable: bool) -> None:
    """The probe runs between the batches, and a turn that it finds disturbed is taken again."""
    last_ns = None
    for turn in range(wanted * (_MOST_TRIES if repeatable else 1)):
        lacking = any(sum(map(core.is_quiet, part.probes)) < wanted for part in this.timed)
        if not lacking or (turn >= wanted and not core.may_wait):
            break
        with core.as_waiting() if turn >= wanted else nullcontext():
            last_ns = core.wait(last_ns) if repeatable else last_ns or core.probe.read()
            for part in this.timed:
                part.turn(part.take_batch, wanted)
                part.probes.append((last_ns, last_ns := core.probe.read()))


def _look_for_a_rare_cost(part: Part, core: Core) -> None:
    row = part.row
    if not (row.batch and row.can_hide_a_cost and part.readings) or row.task.metered:
        return
    earlier = quiet_rounds(row.rounds, core.probe.best_ns)
    if tail.is_cleared(tail.own_looks(earlier, row.batch.calls), tail.ROW_GAP):
        return
    batches = zip(part.readings, map(core.is_quiet, part.probes), strict=True)
    batch_ns = [each.ns for each, quiet in batches if quiet] or [r.ns for r in part.readings]
    for length in (_FIRST_LOOK, random.uniform(*_SECOND_LOOK)):
        before_ns = core.wait()
        part.turn(part.take_long_batch, length)
        if not row.open:
            break
        long = part.longs.pop().model_copy(update={"probes_ns": (before_ns, core.probe.read())})
        part.longs.append(long)
        if tail.own_look(long, batch_ns, row.batch.calls).gap <= tail.ROW_GAP:
            break
