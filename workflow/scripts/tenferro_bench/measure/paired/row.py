"""A comparison's row while it is measured. Each side has a row of its own, and they take turns."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ...analysis import tail
from ...analysis.quiet import is_quiet
from ...analysis.verdicts import Samples, samples_of
from ...model.comparison import Memory, PairedRow, Rule, Steady
from ...model.run import HUNG, LongBatch, Probes
from ...model.task import Timing
from ..batches import Batch
from ..monitor import Monitor, Usage
from ..pending import PendingRow
from ..planting import RareCost, calls_with
from ..probe import Probe
from ..process import Reading, WorkerProcess
from ..specs import PairedTask
from .side import Side

Step = Callable[[PendingRow, WorkerProcess, Monitor], object]

_FAR_APART = 4
_LAPS = 20
"""The turns in which the sides go through a window of calls."""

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
    alone: bool = False
    """Whether each side's process must be gone before the other's starts."""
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
            alone=self.alone,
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
        self.alone, self.task = earlier.alone, self.task.model_copy(update={"bench": earlier.bench})
        for index, side in enumerate(self.sides):
            self.by_side[index].go_on_from(earlier.rows[index])
            if side.link_orders:
                side.link_orders.leave_out({seeds[index] for seeds in earlier.layouts})

    def run_pair(self, rule: Rule) -> None:
        """One round of each side. If a side fails, the other is still checked.

        A bench may hold a lock or a port, so one that fails gets a second try, alone.
        """
        self.alone |= self.sides[0].alone
        may_retry, pairs = self.task.bench and self.open and not self.alone, len(self.firsts)
        self._take_turns(rule)
        if self.open or not may_retry:
            return
        if not (failed := [row for row in self.result().rows if row.status == "failed"]):
            return
        for own in (self.firsts, self.layouts, self.probes_ns):
            del own[pairs:]
        for pending, side in zip(self.by_side, self.sides, strict=True):
            pending.reopen(pairs)
            side.worker.try_again()
        self.alone = True
        self._take_turns(rule)
        # Waiting for a time limit, or failing to start, would befall every other row too.
        self.sides[0].alone = self.open and (
            HUNG in failed[0].reason or "`hello`" in failed[0].reason
        )
        self.alone = self.open

    def _take_turns(self, rule: Rule) -> None:
        first, start = random.getrandbits(1), random.random()
        readings: dict[PendingRow, list[Reading]] = {pending: [] for pending in self.by_side}
        starts: dict[PendingRow, Usage] = {}
        longs: dict[PendingRow, list[tuple[LongBatch, Reading]]] = {p: [] for p in self.by_side}
        windows = dict(zip(self.by_side, self._windows(), strict=True))

        def in_turn(*steps: Step) -> None:
            """Both sides take each step or, if they must be alone, each side takes all."""
            order = itertools.product(range(len(steps)), (first, 1 - first))
            for step, index in sorted(order, key=lambda o: self.alone and o[1] != first):
                pending = self.by_side[index]
                if self.alone and not step:
                    for side in self.sides:
                        side.worker.stop()
                self.sides[index].worker.turn(pending, partial(steps[step], pending))

        def load(pending: PendingRow, process: WorkerProcess, _: Monitor) -> None:
            pending.load(process)
            # A window that began at one place every time would hide the error of its length.
            self.reach_steady_state(pending, process, round(start * windows[pending]))

        def warm_up(pending: PendingRow, process: WorkerProcess, monitor: Monitor) -> None:
            if turns > 1 and not windows[pending]:
                pending.time(process)
            starts[pending] = monitor.usage()

        def turn(pending: PendingRow, process: WorkerProcess, _: Monitor) -> None:
            calls = windows[pending] // turns
            readings[pending].append(
                pending.run(process, calls) if calls else pending.time(process)
            )

        def time_long(
            length: float, pending: PendingRow, process: WorkerProcess, _: Monitor
        ) -> None:
            longs[pending].append(pending.time_long(process, readings[pending], length))

        def finish(pending: PendingRow, process: WorkerProcess, monitor: Monitor) -> None:
            usage, own = monitor.usage().since(starts[pending]), readings[pending]
            # A check costs as much as a side's turns, so only some pairs have one.
            if len(self.firsts) % rule.screen_pairs == 0:
                pending.check_outputs(process)
            if windows[pending]:  # Its laps are one batch.
                own = [Reading(max(1, sum(r.ns for r in own)), sum(r.elapsed_ns for r in own))]
            pending.finish(process, monitor, own, usage, longs[pending])

        loading: list[Step] = [load]
        if self.open and not self._sized:
            in_turn(load, lambda pending, process, _: pending.size_batch(process))
            self._match_batches(rule)
            loading = loading if self.alone else []
        turns = self._turns(rule) if self.open else 0
        ending: list[Step] = [
            *(partial(time_long, each) for each in self._long_batches(rule)),
            finish,
        ]
        if not self.alone:
            in_turn(*loading)
        before_ns, least = self.probe.read(), turns if any(windows.values()) else rule.quiet_turns
        if self.alone:
            in_turn(*loading, warm_up, *[turn] * turns, *ending)
        else:
            in_turn(warm_up, *[turn] * min(turns, least))
        self.probes_ns.append((before_ns, self.probe.read()))
        if not self.alone:
            quiet = is_quiet(self.probes_ns[-1], self.probe.best_ns)
            in_turn(*[turn] * (0 if quiet else turns - least), *ending)
        else:
            self.sides[1 - first].worker.stop()
        self.firsts.append(first)
        self.layouts.append((self.sides[0].link_order, self.sides[1].link_order))

    def reach_steady_state(
        self, pending: PendingRow, process: WorkerProcess, more: int = 0
    ) -> None:
        if self.task.bench and (
            calls := self.task.bench.steady[self.by_side.index(pending)].skip + more
        ):
            pending.run(process, calls)

    def _windows(self) -> tuple[int, int]:
        """For a bench that never settles, the calls whose mean time counts. Zero for any other."""
        states = self.task.bench.steady if self.task.bench else (Steady(), Steady())
        longest = max(each.window for each in states)
        # A side whose calls are all alike needs no more of them than it was seen to make.
        calls = [longest if each.window else min(longest, each.looked or 1) for each in states]
        laps = min(_LAPS, *calls) or 1
        return calls[0] // laps * laps, calls[1] // laps * laps

    def _batches(self) -> list[Batch]:
        return [pending.batch for pending in self.by_side if pending.batch]

    def _turns(self, rule: Rule) -> int:
        if any(windows := self._windows()):
            return min(_LAPS, *windows)
        if any(batch.slow for batch in self._batches()):
            return 1
        longest_ns = max(batch.calls * batch.call_ns for batch in self._batches())
        return min(max(round(rule.side_ns / longest_ns), rule.turns[0]), rule.turns[1])

    def _long_batches(self, rule: Rule) -> list[float]:
        if not self.open or any(self._windows()) or any(each.slow for each in self._batches()):
            return []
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
            batch = replace(batch, calls=self._windows()[index] or batch.calls)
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
    quick_ns, slow_ns = sorted(batch.call_ns for batch in batches)
    # A batch has at least one call, so its size alone does not show how far apart the sides are.
    if not planted and max(large.calls / small.calls, slow_ns / quick_ns) > _FAR_APART:
        return batches[0], batches[1]
    shared = replace(large, tick_ns=max(small.tick_ns, large.tick_ns))
    if not planted:
        return shared, shared
    baseline, candidate = calls_with(planted, shared.calls)
    return shared.resized(baseline), shared.resized(candidate)
