"""How far one backend is behind another: row by row, and on average."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..analysis.drift import clearly_faster, drift
from ..model.manifest import Entry
from .frames import MEASUREMENT, frame_of
from .lines import Line

Lead = Literal["behind", "ahead", "unclear"]


@dataclass(frozen=True)
class Ratio:
    """Above 1, the subject takes longer."""

    subject: Line
    reference: Line
    value: float

    @property
    def pair(self) -> str:
        return f"{self.subject.entry.backend} / {self.reference.entry.backend}"

    @property
    def measurement(self) -> tuple[str, str]:
        """One measurement may stand under two cases or in two suites, and must not count twice."""
        return self.subject.entry.row.key.id, self.reference.entry.row.key.id

    @cached_property
    def lead(self) -> Lead:
        if _clearly_faster(self.reference, self.subject):
            return "behind"
        return "ahead" if _is_ahead(self.subject, self.reference) else "unclear"


@dataclass(frozen=True)
class Mean:
    """The geometric mean of some ratios."""

    value: float
    rows: int
    behind: int
    ahead: int


def comparable(one: Line, other: Line) -> bool:
    return one.entry.row.task.allocates == other.entry.row.task.allocates


def ratio_of(subject: Line, reference: Line) -> Ratio | None:
    if not (subject.summary and reference.summary and comparable(subject, reference)):
        return None
    return Ratio(subject, reference, subject.summary.median_ns / reference.summary.median_ns)


def _clearly_faster(one: Line, other: Line) -> bool:
    assert one.summary and other.summary
    between = drift([one.entry.run.sentinels, other.entry.run.sentinels])
    return clearly_faster(one.summary, other.summary, between)


def _is_ahead(one: Line, other: Line) -> bool:
    """A row that is beyond the host's peak, or that has a rare cost, never is."""
    return _clearly_faster(one, other) and not (one.flag or one.rare_cost)


def fastest(lines: Sequence[Line]) -> Line | None:
    """Of one case's lines, that which is ahead of all the others."""
    timed = {index: line.summary.median_ns for index, line in enumerate(lines) if line.summary}
    if len(timed) < 2:
        return None
    best, *others = (lines[index] for index in sorted(timed, key=timed.__getitem__))
    return best if all(comparable(best, o) and _is_ahead(best, o) for o in others) else None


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
    """For each of tenferro's lines, its ratio to the fastest other library on its host."""

    def counts(ours: Entry, theirs: Line) -> bool:
        same_host = ours.row.key.host == theirs.entry.row.key.host
        return bool(ours.run.build and same_host and not (theirs.entry.run.build or theirs.flag))

    kept = [each for each in ratios if counts(each.subject.entry, each.reference)]
    rows = _frame(kept).groupby(["threads", "case", "backend"], sort=False)
    return [kept[index] for index in rows.value.idxmax()]


def once_each(ratios: Sequence[Ratio], *also: str) -> list[Ratio]:
    """The first of each measurement, or of each that differs in these columns too."""
    firsts = _frame(ratios).drop_duplicates(["measurement", *also])
    return [ratios[index] for index in firsts.index]


def highest(ratios: Sequence[Ratio], most: int) -> list[Ratio]:
    """The cases with the highest ratios, each by its highest."""
    ranked = _frame(ratios).sort_values("value", ascending=False, kind="stable")
    return [ratios[index] for index in ranked.drop_duplicates("case").index[:most]]


def means(ratios: Sequence[Ratio], *columns: str) -> dict[Any, Mean]:
    """By the values of these columns, in the order of their first ratios."""
    groups = _frame(ratios).groupby(list(columns), sort=False).value
    return {key: _mean(ratios, values) for key, values in groups}


def mean_of(ratios: Sequence[Ratio]) -> Mean | None:
    return _mean(ratios, _frame(ratios).value) if ratios else None


def _mean(ratios: Sequence[Ratio], values: "pd.Series[float]") -> Mean:
    leads = [ratios[index].lead for index in values.index]
    value = float(np.exp(np.log(values).mean()))
    return Mean(value, len(leads), leads.count("behind"), leads.count("ahead"))


def _frame(ratios: Sequence[Ratio]) -> pd.DataFrame:
    of_subject = {name: MEASUREMENT[name] for name in ("threads", "case", "backend", "family")}
    return frame_of(of_subject, [each.subject for each in ratios]).assign(
        value=pd.Series([each.value for each in ratios], dtype=float),
        pair=[each.pair for each in ratios],
        measurement=["".join(each.measurement) for each in ratios],
    )
