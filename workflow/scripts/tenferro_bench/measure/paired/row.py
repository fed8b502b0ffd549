"""A comparison's row while it is measured. Each side has a row of its own, and they take turns."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...analysis import tail
from ...analysis.quiet import is_quiet
from ...analysis.verdicts import Samples, samples_of
from ...model.comparison import Memory, PairedRow, Rule, Steady
from ...model.run import HUNG, Probes
from ...model.task import Timing
from ..batches import Batch
from ..pending import PendingRow
from ..planting import RareCost, Slowdown
from ..probe import Probe
from ..round import Member, Round
from ..specs import PairedTask
from .side import Side

_FAR_APART = 4
_WINDOW_TURNS = 20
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
        if not pairs and self._are_alike_in_two_sizes():
            self._take_back(pairs)
            self._set_batches((max(self._batches(), key=lambda batch: batch.calls),) * 2)
            self._take_turns(rule)
        if self.open or not may_retry:
            return
        if not (failed := [row for row in self.result().rows if row.status == "failed"]):
            return
        self._take_back(pairs)
        for side in self.sides:
            side.worker.try_again()
        self.alone = True
        self._take_turns(rule)
        # Waiting for a time limit, or failing to start, would befall every other row too.
        self.sides[0].alone = self.open and (
            HUNG in failed[0].reason or "`hello`" in failed[0].reason
        )
        self.alone = self.open

    def _take_back(self, pairs: int) -> None:
        for own in (self.firsts, self.layouts, self.probes_ns):
            del own[pairs:]
        for pending in self.by_side:
            pending.reopen(pairs)

    def _are_alike_in_two_sizes(self) -> bool:
        """Each side is sized alone, so a slow spell can make equal sides look far apart."""
        sizes = [batch.calls for batch in self._batches()]
        if not self.open or len(set(sizes)) < 2 or any(self._windows()):
            return False
        batches_ns = (statistics.median(each.rounds[-1].batch_ns) for each in self.by_side)
        quick_ns, slow_ns = sorted(ns / calls for ns, calls in zip(batches_ns, sizes, strict=True))
        return slow_ns / quick_ns < _FAR_APART / 2

    def members(self) -> list[Member]:
        """Tells each the steady state in which a bench is timed."""
        if self.task.bench:
            states = zip(self.by_side, self.task.bench.steady, self._windows(), strict=True)
            for pending, steady, window in states:
                pending.skip, pending.window = steady.skip, window
        return [Member(s.worker, row) for s, row in zip(self.sides, self.by_side, strict=True)]

    def _take_turns(self, rule: Rule) -> None:
        first = random.getrandbits(1)
        # A window that began at one place every time would hide the error of its length.
        members, phase = self.members()[:: -1 if first else 1], random.random()

        def rounds() -> Iterator[Round]:
            """One of both sides or, if they must be alone, one of each."""
            for group in [members[:1], members[1:]] if self.alone else [members]:
                self._stop_if_alone()
                this = Round(group)
                this.load(phase=phase)
                yield this
            self._stop_if_alone()

        if self.alone and not self._sized:
            list(rounds())
        probes: list[int] = []
        for this in rounds():
            self._match_batches(rule)
            if not probes:  # Sides that run alone get the same long batches too.
                lengths = self._long_batches(rule)
            turns = self._turns(rule) if self.open else 0
            at_once = self.alone or any(self._windows())
            least = turns if at_once else min(turns, rule.quiet_turns)
            probes.append(self.probe.read())
            this.warm_up(rule.warmups if turns > 1 else 0)
            this.take_turns(least)
            probes.append(self.probe.read())
            if not is_quiet((probes[0], probes[-1]), self.probe.best_ns):
                this.take_turns(turns - least)
            for length in lengths if self.open else ():
                this.take_long_batches(length)
            # A check costs as much as a side's turns, so only some pairs have one.
            this.end(check=len(self.firsts) % rule.screen_pairs == 0)
        self.probes_ns.append((probes[0], probes[-1]))
        self.firsts.append(first)
        self.layouts.append((self.sides[0].link_order, self.sides[1].link_order))

    def _stop_if_alone(self) -> None:
        for side in self.sides if self.alone else ():
            side.worker.stop()

    def _windows(self) -> tuple[int, int]:
        """For a bench that never settles, the calls whose mean time counts. Zero for any other."""
        states = self.task.bench.steady if self.task.bench else (Steady(), Steady())
        longest = max(each.window for each in states)
        # A side whose calls are all alike needs no more of them than it was seen to make.
        calls = [longest if each.window else min(longest, each.looked or 1) for each in states]
        turns = min(_WINDOW_TURNS, *calls) or 1
        return calls[0] // turns * turns, calls[1] // turns * turns

    def _batches(self) -> list[Batch]:
        return [pending.batch for pending in self.by_side if pending.batch]

    def _turns(self, rule: Rule) -> int:
        if any(windows := self._windows()):
            return min(_WINDOW_TURNS, *windows)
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
            return batch.resized(max(1, math.ceil(slowness * rule.batch_ns / batch.call_ns)))

        if self._sized or not self.open:
            return
        timing, self._sized = self.by_side[0].task.timing, True
        # Their length is that on a quiet core. In a slow spell, less work than that is timed in
        # whole slices between interruptions, which hides half of a small change.
        probe_ns, best_ns = self.probe.read(), self.probe.best_ns
        slowness = 1 if is_quiet((probe_ns, probe_ns), best_ns) else probe_ns / best_ns
        slowness = min(slowness, timing.batch_ns / rule.batch_ns)
        self._set_batches(matched([*map(short, self._batches())]))

    def _set_batches(self, batches: tuple[Batch, Batch]) -> None:
        for index, batch in enumerate(self.with_the_plant(batches)):
            batch = replace(batch, calls=self._windows()[index] or batch.calls)
            if row := self.earlier and self.earlier.rows[index]:
                batch = replace(batch, calls=row.calls, hold=row.hold)
            self.by_side[index].batch = batch

    def with_the_plant(self, batches: tuple[Batch, Batch]) -> tuple[Batch, Batch]:
        """Plants a calibration's slowdown in the candidate, and returns batches that fit it."""
        candidate = self.by_side[1]
        if self.rare:
            tail_ns = candidate.task.timing.tail_ns or 0
            candidate.plant = RareCost.rarest(self.planted, tail_ns, batches[1].call_ns)
            if batches[1].call_ns > self.planted * tail_ns:
                candidate.close("unsupported", "one more call is more than the cost to plant")
        elif self.planted:
            candidate.plant = slowdown = Slowdown(self.planted)
            return (batches[1].resized(slowdown.fitting(batches[1].calls)),) * 2
        return batches


def long_batches(samples: Samples, pair: int, rule: Rule) -> list[float]:
    """The length of each long batch that a side takes in this pair, as a multiple of `tail_ns`.

    Most lengths are random, since a fixed one would always cut a cost's period at one place.
    """
    if pair < rule.screen_pairs:
        if tail.is_cleared(samples.looks, rule.tail_gap):
            return []
        return [_FIRST_LOOKS[pair] if pair < len(_FIRST_LOOKS) else random.uniform(1.5, 2.5)]
    return [random.uniform(2, 4) for _ in range(3)] if samples.has_tail(rule) else []


def matched(batches: Sequence[Batch]) -> tuple[Batch, Batch]:
    """One size for both, since a call's time depends a little on the size of its batch."""
    small, large = sorted(batches, key=lambda batch: batch.calls)
    quick_ns, slow_ns = sorted(batch.call_ns for batch in batches)
    # A batch has at least one call, so its size alone does not show how far apart the sides are.
    if max(large.calls / small.calls, slow_ns / quick_ns) > _FAR_APART:
        return batches[0], batches[1]
    shared = replace(large, tick_ns=max(small.tick_ns, large.tick_ns))
    return shared, shared
