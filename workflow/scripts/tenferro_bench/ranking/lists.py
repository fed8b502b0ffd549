"""A profile's two lists, in the order that the paired measurements leave them in."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Self

from ..analysis.verdicts import samples_of
from ..model.base import UserError
from ..model.comparison import Confirmation, PairedRow, Rule
from ..model.explanation import Explanation
from ..model.reports import Report
from ..pages.views.lines import Line, in_context
from ..pages.views.suite import SuiteView
from ..store import manifests
from ..store.comparisons import StoredPairs
from .items import Item
from .reasons import UNKNOWN, Clues, Reason

LEAST_CONFIRMED = 1.1
PAIRS_FOLDER = "reachable..today"
"""The name under which the pairs are stored, among a profile's comparisons."""


def suites_of(profile: str) -> list[SuiteView]:
    return [SuiteView.read(report.manifest) for report in manifests.suites_of(profile)]


def read_confirmation(profile: str, *, or_none: bool = False) -> Confirmation:
    """An empty one if there is none or, with `or_none`, if it is damaged."""
    with suppress(FileNotFoundError, *([UserError] if or_none else [])):
        return manifests.read_confirmation(Report.of_gaps(profile).manifest)
    return Confirmation()


@dataclass(frozen=True)
class Pairs:
    """What a gap's pairs of processes showed. The evidence comes first."""

    times_ns: tuple[float, ...]
    ratio: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, row: PairedRow) -> Self | None:
        """Medians, since now and then a whole process is slow.

        The least and the greatest of six ratios enclose their true median in 97% of runs.
        """
        if len(ratios := [*map(math.exp, samples_of(row).typical)]) < Rule().screen_pairs:
            return None
        times_ns = (
            median(median(each.batch_ns) / side.calls for each in side.rounds) for side in row.rows
        )
        return cls(tuple(times_ns), median(ratios), (min(ratios), max(ratios)))

    @property
    def confirm(self) -> bool:
        return self.interval[0] > LEAST_CONFIRMED


@dataclass(frozen=True)
class Listed:
    """An item, with what was found when it was measured again."""

    item: Item
    clues: Clues
    row: PairedRow | None = None
    pairs: Pairs | None = None
    """Those that give its figures."""
    elsewhere: Pairs | None = None
    """Another host's pairs can confirm it, but their times do not belong among the suites'."""

    @classmethod
    def of(cls, item: Item, stored: StoredPairs | None, profiles: Sequence[Explanation]) -> Self:
        slow, quick = item.head.ratio.subject, item.head.ratio.reference
        assert slow.summary and quick.summary
        clues = Clues(slow, quick, slow.summary.median_ns, quick.summary.median_ns)
        row = next((r for r in (stored.rows if stored else ()) if item.head.id in r.asked), None)
        if not (stored and row and (pairs := Pairs.of(row))):
            return cls(item, clues, row)
        profile = next((each for each in profiles if each.asked in row.asked), None)
        clues = replace(clues, memory=row.memory, profile=profile)
        if row.rows[1].key.host != slow.entry.row.key.host:
            return cls(item, clues, row, elsewhere=pairs)
        again = in_context(
            [
                Line.of(replace(old.entry, row=own, run=stored.run.runs[index]), {})
                for old, own, index in zip((quick, slow), row.rows, row.runs, strict=True)
            ]
        )
        quick, slow = (
            replace(new, floor_ns=old.floor_ns)
            for old, new in zip((quick, slow), again, strict=True)
        )
        quick_ns, slow_ns = pairs.times_ns
        clues = replace(clues, slow=slow, quick=quick, slow_ns=slow_ns, quick_ns=quick_ns)
        return cls(item, clues, row, pairs)

    @property
    def confirmed(self) -> bool:
        return any(each.confirm for each in (self.pairs, self.elsewhere) if each)

    @property
    def refuted(self) -> bool:
        return bool(self.row) and not self.confirmed

    @property
    def ratio(self) -> float:
        return self.pairs.ratio if self.pairs else self.item.head.ratio.value

    @property
    def interval(self) -> tuple[float, float] | None:
        return (self.pairs or self.item.head.ratio).interval

    @property
    def apart_ns(self) -> float:
        """For one operation of a chain or a loop."""
        return self.clues.slow_ns * (1 - 1 / self.ratio) / self.clues.slow.entry.case.ops_per_call

    @cached_property
    def reason(self) -> Reason:
        return Reason(UNKNOWN) if self.refuted else self.clues.reason


def in_order(listed: Sequence[Listed]) -> list[Listed]:
    """The confirmed ones first, and last those that were measured again and not confirmed."""
    return sorted(
        listed, key=lambda e: (not e.confirmed, e.refuted, -e.item.weight(e.ratio, e.apart_ns))
    )
