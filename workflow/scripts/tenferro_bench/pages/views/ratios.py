"""How far one backend is behind another: row by row, and on average."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from statistics import geometric_mean
from typing import Any, Literal

import pandas as pd

from ...analysis.ratios import paired_ratio, unpaired_ratio
from ...analysis.tail import mean_over_median
from ...model import text
from ...model.manifest import Entry
from ...model.text import grouped
from .frames import LIMITS, Columns, frame_of
from .lines import MOSTLY, Line, Regime
from .timed import comparable, different_work

Lead = Literal["behind", "ahead", "unclear"]

_OF_A_REGIME = {"latency": "of latency", "throughput": "of throughput", "": "with no floor"}


@dataclass(frozen=True)
class Ratio:
    """Above 1, the subject takes longer."""

    subject: Line
    reference: Line
    value: float
    interval: tuple[float, float] | None
    """At 95%. A row that ran in only one process has none."""
    paired: bool

    @property
    def pair(self) -> str:
        return f"{self.subject.entry.backend} / {self.reference.entry.backend}"

    @property
    def measurement(self) -> tuple[str, str]:
        """One measurement may stand under two cases or in two suites, and must not count twice."""
        return self.subject.entry.row.key.id, self.reference.entry.row.key.id

    @cached_property
    def different_work(self) -> str:
        return different_work(self.subject, self.reference)

    @property
    def is_fair(self) -> bool:
        return not self.different_work

    @property
    def regime(self) -> Regime:
        own = self.subject.regime, self.reference.regime
        if "latency" in own:
            return "latency"
        return "throughput" if all(own) else ""

    @property
    def is_mostly_faults(self) -> bool:
        """Whether page faults make over half of a lead or a gap."""
        one, other = self.subject, self.reference
        if self.lead == "unclear" or not (one.summary and other.summary):
            return False
        apart_ns = other.summary.median_ns * (self.value - 1)
        known = None not in (one.fault_share, other.fault_share)
        return known and (one.fault_ns - other.fault_ns) / apart_ns > MOSTLY

    @property
    def note(self) -> str:
        """What a reader must know so as not to take it for a difference between kernels."""
        if self.different_work:
            return f"different work ({self.different_work})"
        if self.is_mostly_faults:
            return "mostly page faults"
        quick, slow = (self.reference, self.subject)[:: 1 if self.value > 1 else -1]
        unpriced = slow.fault_share is None and slow.about_faults and not quick.about_faults
        return f"{slow.entry.backend} takes {slow.about_faults}" if unpriced else ""

    @cached_property
    def lead(self) -> Lead:
        """A row that is beyond the host's peak beats no other. One with a rare cost is never
        ahead, and as a reference it must lead by more than that cost."""
        low, high = (self.is_fair and self.interval) or (1, 1)
        if low > (mean_over_median(self.reference.entry.row) or 1) and not self.reference.flag:
            return "behind"
        doubtful = self.subject.flag or self.subject.rare_cost
        return "ahead" if high < 1 and not doubtful else "unclear"

    def describe(self) -> str:
        return ", ".join(filter(None, [text.ratio_within(self.value, self.interval), self.note]))


RATIO: Columns[Ratio | None] = {
    "ratio": lambda each: each and each.value,
    "ratio_ci_low": lambda each: each and each.interval and each.interval[0],
    "ratio_ci_high": lambda each: each and each.interval and each.interval[1],
    "ratio_to": lambda each: each.reference.entry.backend if each else "",
    "ratio_paired": lambda each: bool(each and each.paired),
    "lead": lambda each: each.lead if each and each.is_fair else "",
    "ratio_note": lambda each: each.note if each else "",
}


def ratio_frame(lines: Sequence[Line], found: Sequence[Ratio | None]) -> pd.DataFrame:
    """The last columns of a CSV. A line that has a fair ratio is in that ratio's regime."""
    both = zip(lines, found, strict=True)
    regimes = [(each if each and each.is_fair else line).regime for line, each in both]
    limits = frame_of(LIMITS, lines).assign(regime=pd.Series(regimes, dtype=str))
    return frame_of(RATIO, found).join(limits)


def regime_name(regime: str) -> str:
    return regime or "no floor"


@dataclass(frozen=True)
class Mean:
    """The geometric mean of some fair ratios of one regime."""

    regime: Regime
    value: float
    interval: tuple[float, float] | None
    """From the means of their ends, since the errors of one job's rows may all lean one way."""
    rows: int
    behind: int
    ahead: int
    mostly_faults: int

    @property
    def lead(self) -> Lead:
        low, high = self.interval or (1, 1)
        if low > 1 and self.behind:
            return "behind"
        return "ahead" if high < 1 and self.ahead else "unclear"

    @property
    def leads(self) -> dict[Lead, int]:
        unclear = self.rows - self.behind - self.ahead
        return {"behind": self.behind, "ahead": self.ahead, "unclear": unclear}

    @property
    def standing(self) -> list[tuple[str, Lead | None]]:
        """One sentence in pieces, each with the lead that it counts."""
        measurements = text.counted(self.rows, "measurement")
        return [
            (f"Of {measurements} {_OF_A_REGIME[self.regime]}, tenferro is ", None),
            (f"behind in {self.behind}", "behind"),
            (" and ", None),
            (f"ahead in {self.ahead}", "ahead"),
            (". The lead is ", None),
            (f"unclear in {self.leads['unclear']}", "unclear"),
            (
                f". Page faults make most of {self.mostly_faults}." if self.mostly_faults else ".",
                None,
            ),
        ]

    def describe(self) -> str:
        words = f"{text.ratio_within(self.value, self.interval)}, {text.counted(self.rows, 'case')}"
        return f"{words}, {self.mostly_faults} mostly page faults" if self.mostly_faults else words


def ratio_of(subject: Line, reference: Line) -> Ratio | None:
    if not (subject.summary and reference.summary and comparable(subject, reference)):
        return None
    found = paired_ratio(subject.entry.row, reference.entry.row)
    return Ratio(subject, reference, *(found or unpaired_ratio(subject.summary, reference.summary)))


def fastest(lines: Sequence[Line]) -> Line | None:
    """Of one case's lines, the quickest, if it is ahead of all that do its work."""
    timed = {index: line.summary.median_ns for index, line in enumerate(lines) if line.summary}
    if len(timed) < 2:
        return None
    best, *others = (lines[index] for index in sorted(timed, key=timed.__getitem__))
    ratios = [ratio_of(best, other) for other in others if not different_work(best, other)]
    return best if ratios and all(each and each.lead == "ahead" for each in ratios) else None


def all_ratios(lines: Sequence[Line], frame: pd.DataFrame) -> list[Ratio]:
    """tenferro's to every other library's or, without both kinds, the first backend's.

    A case that is the `reference_for` another gives that case a ratio too.
    """
    keys = ["threads", "case"]
    rows = frame[[*keys, "backend", "reference_for"]].reset_index()
    rows["tenferro"] = [bool(line.entry.run.build) for line in lines]
    cases = rows.groupby(keys, sort=False)
    rows["group"], rows["first"] = cases.ngroup(), cases.cumcount() == 0
    both_kinds = ~cases.tenferro.transform("all") & bool(rows.tenferro.any())
    is_subject = rows.tenferro.where(both_kinds, rows["first"])

    beside = rows[is_subject].merge(rows[~is_subject], on=keys)
    named = rows[rows["first"] | rows.tenferro].merge(
        rows, left_on=keys, right_on=["threads", "reference_for"]
    )
    pairs = pd.concat([beside, named[named.backend_x != named.backend_y]])
    pairs = pairs.sort_values("group_y", kind="stable")
    found = (
        ratio_of(lines[x], lines[y]) for x, y in zip(pairs.index_x, pairs.index_y, strict=True)
    )
    return list(filter(None, found))


def to_the_fastest(ratios: Sequence[Ratio]) -> list[Ratio]:
    """For each of tenferro's lines, its fair ratio to the fastest other library on its host."""

    def counts(ours: Entry, theirs: Line) -> bool:
        same_host = ours.row.key.host == theirs.entry.row.key.host
        return bool(ours.run.build and same_host and not (theirs.entry.run.build or theirs.flag))

    return one_a_line([r for r in ratios if r.is_fair and counts(r.subject.entry, r.reference)])


def one_a_line(ratios: Sequence[Ratio]) -> list[Ratio]:
    """For each subject its highest fair ratio or, if it has no fair one, its highest."""
    by_line = grouped(ratios, lambda each: id(each.subject))
    return [max(own, key=attrgetter("is_fair", "value")) for own in by_line.values()]


def once_each(ratios: Iterable[Ratio]) -> list[Ratio]:
    """The first of each measurement, for each pair of backends."""
    return [own[0] for own in grouped(ratios, attrgetter("measurement", "pair")).values()]


def highest(ratios: Sequence[Ratio], most: int) -> list[Ratio]:
    """In each regime the cases with the highest ratios, each by its highest. Unclear ones last."""
    ranked = sorted(ratios, key=lambda e: (e.regime, e.lead == "behind", e.value), reverse=True)
    by_case = grouped(ranked, attrgetter("regime", "subject.entry.case.id"))
    by_regime = grouped((own[0] for own in by_case.values()), attrgetter("regime"))
    return [each for own in by_regime.values() for each in own[:most]]


def means(ratios: Sequence[Ratio], *attributes: str) -> dict[Any, Mean]:
    """By regime and then by these attributes, in the order of their first ratios."""
    ranked = sorted(ratios, key=attrgetter("regime"), reverse=True)
    groups = grouped(ranked, attrgetter("regime", *attributes))
    return {key: _mean(own) for key, own in groups.items()}


def _mean(own: Sequence[Ratio]) -> Mean:
    leads, ends = [each.lead for each in own], [each.interval for each in own if each.interval]
    interval = None
    if len(ends) == len(own):
        low, high = map(geometric_mean, zip(*ends, strict=True))
        interval = low, high
    value = geometric_mean(each.value for each in own)
    counts = len(leads), leads.count("behind"), leads.count("ahead")
    return Mean(own[0].regime, value, interval, *counts, sum(each.is_mostly_faults for each in own))
