"""One row of a comparison in the making: two attempts that take turns."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ..model.comparison import PairedRow, Rule
from ..model.task import Timing
from .attempt import Attempt
from .batches import Batch
from .corner import Corner
from .watch import Usage, Watch
from .worker import Reading, Worker

_FAR_APART = 4
_PLANTING_ERROR = 0.05


@dataclass
class Bout:
    asked: list[str]
    corners: tuple[Corner, Corner]
    attempts: tuple[Attempt, Attempt]
    planted: float = 0
    firsts: list[int] = field(default_factory=list)
    layouts: list[tuple[int | None, int | None]] = field(default_factory=list)

    @property
    def open(self) -> bool:
        return all(attempt.open for attempt in self.attempts)

    def row(self) -> PairedRow:
        return PairedRow(
            asked=tuple(self.asked),
            rows=(self.attempts[0].row(), self.attempts[1].row()),
            runs=(self.corners[0].index, self.corners[1].index),
            firsts=tuple(self.firsts),
            layouts=tuple(self.layouts),
            planted=self.planted,
        )

    def again(self, planted: float) -> "Bout":
        """The same question, with nothing measured."""
        return Bout([], self.corners, (self.attempts[0].again(), self.attempts[1].again()), planted)

    def run_pair(self, rule: Rule) -> None:
        """One round of each side. If a side fails, the other is still checked."""
        first = random.getrandbits(1)
        readings: dict[Attempt, list[Reading]] = {attempt: [] for attempt in self.attempts}
        starts: dict[Attempt, Usage] = {}

        def in_turn(step: Callable[[Attempt, Worker, Watch], object]) -> None:
            for side in (first, 1 - first):
                self.corners[side].turn(self.attempts[side], step)

        def warm_up(attempt: Attempt, worker: Worker, watch: Watch) -> None:
            if turns > 1:
                attempt.time(worker)
            starts[attempt] = watch.usage()

        def finish(attempt: Attempt, worker: Worker, watch: Watch) -> None:
            usage = watch.usage().since(starts[attempt])
            awake_ns = sum(reading.elapsed_ns for reading in readings[attempt]) or usage.wall_ns
            # A check costs as much as a side's turns. Screening and confirming each open with one.
            if len(self.firsts) % rule.screen_pairs == 0:
                attempt.check_outputs(worker)
            attempt.finish(worker, watch, readings[attempt], replace(usage, wall_ns=awake_ns))

        in_turn(lambda attempt, worker, _: attempt.load(worker))
        if self.open and not self.firsts:
            in_turn(lambda attempt, worker, _: attempt.size_batch(worker))
            self._match_batches(rule)
        turns = self._turns(rule) if self.open else 0
        in_turn(warm_up)
        for _ in range(turns):
            in_turn(lambda attempt, worker, _: readings[attempt].append(attempt.time(worker)))
        in_turn(finish)
        self.firsts.append(first)
        self.layouts.append((self.corners[0].layout, self.corners[1].layout))

    def _batches(self) -> list[Batch]:
        return [attempt.batch for attempt in self.attempts if attempt.batch]

    def _turns(self, rule: Rule) -> int:
        if any(batch.slow for batch in self._batches()):
            return 1
        longest_ns = max(batch.calls * batch.call_ns for batch in self._batches())
        return min(max(round(rule.side_ns / longest_ns), rule.turns[0]), rule.turns[1])

    def _match_batches(self, rule: Rule) -> None:
        def short(batch: Batch) -> Batch:
            if batch.tick_ns or self.attempts[0].task.timing.batch_ns != Timing().batch_ns:
                return batch  # A coarse clock needs its length, or the suite has asked for it.
            return batch.resized(max(1, math.ceil(rule.batch_ns / batch.call_ns)))

        if self.open:
            batches = matched(list(map(short, self._batches())), self.planted)
            self.attempts[0].batch, self.attempts[1].batch = batches


def matched(batches: Sequence[Batch], planted: float = 0) -> tuple[Batch, Batch]:
    """One size for both, since a call's time depends a little on the size of its batch."""
    small, large = sorted(batches, key=lambda batch: batch.calls)
    if not planted and large.calls > _FAR_APART * small.calls:
        return batches[0], batches[1]
    shared = replace(large, tick_ns=max(small.tick_ns, large.tick_ns))
    if not planted:
        return shared, shared
    calls = next(
        calls
        for calls in itertools.count(shared.calls)
        if abs(round(calls * planted) / (calls * planted) - 1) <= _PLANTING_ERROR
    )
    return shared.resized(calls), shared.resized(calls + round(calls * planted))
