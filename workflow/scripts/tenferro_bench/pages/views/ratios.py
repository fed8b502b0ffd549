"""How far one backend is behind another: row by row, and on average."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...analysis.ratios import paired_ratio, unpaired_ratio
from ...model import text
from ...model.manifest import Entry
from .frames import MEASUREMENT, Columns, frame_of
from .lines import Line
from .timed import different_work

Lead = Literal["behind", "ahead", "unclear"]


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

    @property
    def is_fair(self) -> bool:
        return not different_work(self.subject, self.reference)

    @cached_property
    def lead(self) -> Lead:
        """A row that is beyond the host's peak, or that has a rare cost, is never ahead."""
        low, high = self.interval or (1, 1)
        if low > 1:
            return "behind"
        doubtful = self.subject.flag or self.subject.rare_cost
        return "ahead" if high < 1 and not doubtful else "unclear"

    def describe(self) -> str:
        return text.ratio_within(self.value, self.interval)


RATIO: Columns[Ratio | None] = {
    "ratio": lambda each: each and each.value,
    "ratio_ci_low": lambda each: each and each.interval and each.interval[0],
    "ratio_ci_high": lambda each: each and each.interval and each.interval[1],
    "ratio_to": lambda each: each.reference.entry.backend if each else "",
    "ratio_paired": lambda each: bool(each and each.paired),
    "lead": lambda each: each.lead if each else "",
}


@dataclass(frozen=True)
class Mean:
    """The geometric mean of some ratios."""

    value: float
    interval: tuple[float, float] | None
    """From the means of their ends, since the errors of one job's rows may all lean one way."""
    rows: int
    behind: int
    ahead: int

    @property
    def lead(self) -> Lead:
        low, high = self.interval or (1, 1)
        if low > 1:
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
            (f"Of {measurements} against another library, tenferro is ", None),
            (f"behind in {self.behind}", "behind"),
            (" and ", None),
            (f"ahead in {self.ahead}", "ahead"),
            (". The lead is ", None),
            (f"unclear in {self.leads['unclear']}", "unclear"),
            (".", None),
        ]

    def describe(self) -> str:
        return f"{text.ratio_within(self.value, self.interval)}, {text.counted(self.rows, 'case')}"


def comparable(one: Line, other: Line) -> bool:
    return one.entry.row.task.allocates == other.entry.row.task.allocates


def ratio_of(subject: Line, reference: Line) -> Ratio | None:
    if not (subject.summary and reference.summary and comparable(subject, reference)):
        return None
    found = paired_ratio(subject.entry.row, reference.entry.row)
    return Ratio(subject, reference, *(found or unpaired_ratio(subject.summary, reference.summary)))


def fastest(lines: Sequence[Line]) -> Line | None:
    """Of one case's lines, that which is ahead of all the others."""
    timed = {index: line.summary.median_ns for index, line in enumerate(lines) if line.summary}
    if len(timed) < 2:
        return None
    best, *others = (lines[index] for index in sorted(timed, key=timed.__getitem__))
    ratios = (ratio_of(best, other) for other in others)
    return best if all(each and each.lead == "ahead" for each in ratios) else None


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
    ranked = _frame(ratios).sort_values(["fair", "value"], ascending=False, kind="stable")
    firsts = ranked.drop_duplicates(["threads", "case", "backend"]).sort_index()
    return [ratios[index] for index in firsts.index]


def once_each(ratios: Sequence[Ratio], *also: str) -> list[Ratio]:
    """The first of each measurement, or of each that differs in these columns too."""
    firsts = _frame(ratios).drop_duplicates(["measurement", *also])
    return [ratios[index] for index in firsts.index]


def highest(ratios: Sequence[Ratio], most: int) -> list[Ratio]:
    """The cases with the highest fair ratios, each by its highest. Unclear ones come later."""
    rows = _frame(ratios).assign(behind=[each.lead == "behind" for each in ratios])
    ranked = rows[rows.fair].sort_values(["behind", "value"], ascending=False, kind="stable")
    return [ratios[index] for index in ranked.drop_duplicates("case").index[:most]]


def means(ratios: Sequence[Ratio], *columns: str) -> dict[Any, Mean]:
    """By the values of these columns, in the order of their first ratios."""
    groups = _frame(ratios).groupby(list(columns), sort=False).value
    return {key: _mean(ratios, values) for key, values in groups}


def mean_of(ratios: Sequence[Ratio]) -> Mean | None:
    return _mean(ratios, _frame(ratios).value) if ratios else None


def _mean(ratios: Sequence[Ratio], values: "pd.Series[float]") -> Mean:
    own = [ratios[index] for index in values.index]
    leads, ends = [each.lead for each in own], [each.interval for each in own if each.interval]
    interval = None
    if len(ends) == len(own):
        low, high = np.exp(np.log(ends).mean(axis=0))
        interval = float(low), float(high)
    value = float(np.exp(np.log(values).mean()))
    return Mean(value, interval, len(leads), leads.count("behind"), leads.count("ahead"))


def _frame(ratios: Sequence[Ratio]) -> pd.DataFrame:
    names = ("threads", "case", "backend", "family", "operation")
    of_subject = {name: MEASUREMENT[name] for name in names}
    return frame_of(of_subject, [each.subject for each in ratios]).assign(
        value=pd.Series([each.value for each in ratios], dtype=float),
        fair=pd.Series([each.is_fair for each in ratios], dtype=bool),
        pair=[each.pair for each in ratios],
        measurement=["".join(each.measurement) for each in ratios],
    )
