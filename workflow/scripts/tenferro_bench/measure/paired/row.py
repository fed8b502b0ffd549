"""A comparison's row while it is measured. Each side has a row of its own, and they take turns."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ...analysis import tail
from ...analysis.quiet import is_quiet
from ...analysis.verdicts import Samples, samples_of
from ...model.comparison import Memory, PairedRow, Rule
from ...model.run import LongBatch, Probes
from ...model.task import Timing
from ...specs.timing import PairedTask
from ..batches import Batch
from ..monitor import Monitor, Usage
from ..pending import PendingRow
from ..planting import RareCost, calls_with
from ..probe import Probe
from ..process import Reading, WorkerProcess
from .side import Side

_FAR_APART = 4

_FIRST_LOOKS = (1.1, 1.3)
"""The lengths of a row's first long batches, as multiples of `tail_ns`."""


@dataclass
class PendingPairedRow:
    asked: list[str]
    task: PairedTask
    sides: tuple[Side, Side]
    by_side: tuple[PendingRow, PendingRow]
    probe: Probe
    place: int
    """Its index among the rows of its two workers."""
    planted: float = 0
    rare: bool = False
    """Whether what is planted comes seldom, and not in every batch."""
    unpaired: bool = False
    firsts: list[int] = field(default_factory=list)
    layouts: list[tuple[int | None, int | None]] = field(default_factory=list)
    probes_ns: list[Probes] = field(default_factory=list)
    memory: list[Memory | None] = field(default_factory=lambda: [None, None])
    earlier: PairedRow | None = None
    """This row as an unfinished comparison left it."""
    _sized: bool = False

    @property
    def open(self) -> bool:
        return all(pending.open for pending in self.by_side)

    def result(self) -> PairedRow:
        return PairedRow(
            asked=tuple(self.asked),
            rows=(self.by_side[0].result(), self.by_side[1].result()),
            runs=(self.sides[0].index, self.sides[1].index),
            firsts=tuple(self.firsts),
            layouts=tuple(self.layouts),
            suite=self.task.suite,
            bench=self.task.bench,
            planted=self.planted,
            rare=self.rare,
            unpaired=self.unpaired,
            probes_ns=tuple(self.probes_ns),
            threshold=self.task.threshold,
            memory=(self.memory[0], self.memory[1]),
        )

    def again(self, planted: float, *, rare: bool = False) -> "PendingPairedRow":
        """The same question, with nothing measured."""
        by_side = self.by_side[0].again(), self.by_side[1].again()
        return PendingPairedRow(
            [], self.task, self.sides, by_side, self.probe, self.place, planted, rare
        )

    def go_on_from(self, earlier: PairedRow) -> None:
        self.earlier, self.firsts, self.layouts = earlier, [*earlier.firsts], [*earlier.layouts]
        self.probes_ns, self.memory = [*earlier.probes_ns], [*earlier.memory]
        for index, side in enumerate(self.sides):
            self.by_side[index].go_on_from(earlier.rows[index])
            if side.link_orders:
                side.link_orders.leave_out({seeds[index] for seeds in earlier.layouts})

    def run_pair(self, rule: Rule) -> None:
        """One round of each side. If a side fails, the other is still checked."""
        first = random.getrandbits(1)
        readings: dict[PendingRow, list[Reading]] = {pending: [] for pending in self.by_side}
        starts: dict[PendingRow, Usage] = {}
        longs: dict[PendingRow, list[tuple[LongBatch, Reading]]] = {p: [] for p in self.by_side}

        def in_turn(step: Callable[[PendingRow, WorkerProcess, Monitor], object]) -> None:
            for index in (first, 1 - first):
                pending = self.by_side[index]
                self.sides[index].worker.turn(pending, partial(step, pending))

        def warm_up(pending: PendingRow, process: WorkerProcess, monitor: Monitor) -> None:
            if turns > 1:
                pending.time(process)
            starts[pending] = monitor.usage()

        def finish(pending: PendingRow, process: WorkerProcess, monitor: Monitor) -> None:
            usage = monitor.usage().since(starts[pending])
            # A check costs as much as a side's turns, so only some pairs have one.
            if len(self.firsts) % rule.screen_pairs == 0:
                pending.check_outputs(process)
            pending.finish(process, monitor, readings[pending], usage, longs[pending])

        def take_turns(count: int) -> None:
            for _ in range(count):
                in_turn(lambda pending, process, _: readings[pending].append(pending.time(process)))

        def time_long(length: float) -> None:
            def take(pending: PendingRow, process: WorkerProcess, _: Monitor) -> None:
                longs[pending].append(pending.time_long(process, readings[pending], length))

            in_turn(take)

        in_turn(lambda pending, process, _: pending.load(process))
        if self.open and not self._sized:
            in_turn(lambda pending, process, _: pending.size_batch(process))
            self._match_batches(rule)
        turns = self._turns(rule) if self.open else 0
        lengths = self._long_batches(rule) if self.open else []
        before_ns = self.probe.read()
        in_turn(warm_up)
        take_turns(min(turns, rule.quiet_turns))
        self.probes_ns.append((before_ns, self.probe.read()))
        if not is_quiet(self.probes_ns[-1], self.probe.best_ns):
            take_turns(turns - rule.quiet_turns)
        for length in lengths:
            time_long(length)
        in_turn(finish)
        self.firsts.append(first)
        self.layouts.append((self.sides[0].link_order, self.sides[1].link_order))

    def _batches(self) -> list[Batch]:
        return [pending.batch for pending in self.by_side if pending.batch]

    def _turns(self, rule: Rule) -> int:
        if any(batch.slow for batch in self._batches()):
            return 1
        longest_ns = max(batch.calls * batch.call_ns for batch in self._batches())
        return min(max(round(rule.side_ns / longest_ns), rule.turns[0]), rule.turns[1])

    def _long_batches(self, rule: Rule) -> list[float]:
        samples = samples_of(self.result(), rule.screen_pairs)
        if not (samples.looks or any(each.can_hide_a_cost for each in self.by_side)):
            return []
        return long_batches(samples, len(self.firsts), rule)

    def _match_batches(self, rule: Rule) -> None:
        def short(batch: Batch) -> Batch:
            if batch.tick_ns or timing.batch_ns != Timing().batch_ns:
                return batch  # A coarse clock needs its length, or the suite has asked for it.
            return batch.resized(max(1, math.ceil(rule.batch_ns / batch.call_ns)))

        if not self.open:
            return
        timing, self._sized = self.by_side[0].task.timing, True
        batches = matched([*map(short, self._batches())], 0 if self.rare else self.planted)
        for index, batch in enumerate(batches):
            if row := self.earlier and self.earlier.rows[index]:
                batch = replace(batch, calls=row.calls, hold=row.hold)
            self.by_side[index].batch = batch
        if self.planted and not self.rare:
            self.by_side[1].credited = batches[0].calls
        if self.rare:
            tail_ns = timing.tail_ns or 0
            self.by_side[1].planted = RareCost.rarest(self.planted, tail_ns, batches[1].call_ns)


def long_batches(samples: Samples, pair: int, rule: Rule) -> list[float]:
    """The length of each long batch that a side takes in this pair, as a multiple of `tail_ns`.

    Most lengths are random, since a fixed one would always cut a cost's period at one place.
    """
    if pair < len(_FIRST_LOOKS):
        return [_FIRST_LOOKS[pair]]
    if pair < rule.screen_pairs:
        return [] if tail.is_cleared(samples.looks, rule.tail_gap) else [random.uniform(1.5, 2.5)]
    return [random.uniform(2, 4) for _ in range(3)] if samples.has_tail(rule) else []


def matched(batches: Sequence[Batch], planted: float = 0) -> tuple[Batch, Batch]:
    """One size for both, since a call's time depends a little on the size of its batch."""
    small, large = sorted(batches, key=lambda batch: batch.calls)
    if not planted and large.calls > _FAR_APART * small.calls:
        return batches[0], batches[1]
    shared = replace(large, tick_ns=max(small.tick_ns, large.tick_ns))
    if not planted:
        return shared, shared
    baseline, candidate = calls_with(planted, shared.calls)
    return shared.resized(baseline), shared.resized(candidate)
