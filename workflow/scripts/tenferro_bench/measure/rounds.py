"""Measures a job's rows: several rounds, each in fresh processes and a new order."""

import itertools
import random
from collections.abc import Callable, Sequence

from ..analysis.quiet import quiet_rounds
from ..analysis.ratios import paired_ratio
from ..console import Progress
from ..host import system
from ..model.run import PairedJob, Row
from ..model.stopwatch import Stopwatch
from .core import Core
from .countdown import Countdown
from .pending import PendingRow
from .turns import Member, run_round

Group = Sequence[Member]
"""Rows that take turns, each on a worker of its own. A row may be in several groups."""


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
        cpus = self._workers[0].launch.cpus
        # We run only while the workers wait. Running on their CPU keeps that CPU awake.
        with system.confined_to(cpus and cpus[:1]):
            for number in random.sample(range(len(self._groups)), len(self._groups)):
                if wanted(group := self._groups[number]):
                    pair = (self._index, number) if self._paired else None
                    run_round(group, self._index, self._core, pair)
                    done(group)
        self._index += 1
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.look_around()


def _rounds_of(group: Group) -> int:
    return max(member.row.task.effort.rounds for member in group)
