"""How far tenferro is from the fastest other backend, row by row and on average."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Literal

from ..analysis.drift import clearly_faster, drift
from ..report.lines import Line
from ..report.side_by_side import Ratio, by_case, ratio

Lead = Literal["behind", "ahead", "unclear"]


@dataclass(frozen=True)
class Gap:
    ratio: Ratio
    lead: Lead


@dataclass(frozen=True)
class Standing:
    rows: int
    behind: int
    ahead: int
    mean: float

    @classmethod
    def of(cls, gaps: Sequence[Gap]) -> "Standing":
        leads, mean = [gap.lead for gap in gaps], geometric_mean(gap.ratio.value for gap in gaps)
        return cls(len(gaps), leads.count("behind"), leads.count("ahead"), mean)


def gaps_of(lines: Sequence[Line]) -> Iterator[Gap]:
    """One for each of tenferro's lines that has a rival."""
    standing_beside = [line for line in lines if line.stands_beside]
    for group in by_case(lines):
        for line in (line for line in group if line.entry.run.build):
            named = [
                each
                for each in standing_beside
                if (each.entry.case.reference_for, each.entry.threads)
                == (line.entry.case.id, line.entry.threads)
            ]
            rivals = (each for each in [*group, *named] if _rivals(each, line))
            if ratios := list(filter(None, (ratio(line, rival) for rival in rivals))):
                widest = max(ratios, key=lambda each: each.value)
                yield Gap(widest, _lead(line, widest.reference))


def measurement(gap: Gap) -> tuple[str, str]:
    """One measurement may stand under two cases or in two suites, and must not count twice."""
    return gap.ratio.subject.entry.row.key.id, gap.ratio.reference.entry.row.key.id


def once_each(gaps: Iterable[Gap]) -> list[Gap]:
    firsts: dict[tuple[str, str], Gap] = {}
    for gap in gaps:
        firsts.setdefault(measurement(gap), gap)
    return list(firsts.values())


def by_family(gaps: Iterable[Gap]) -> dict[tuple[str, str, int], Standing]:
    """By family, tenferro's backend and thread count."""
    groups: dict[tuple[str, str, int], list[Gap]] = {}
    for gap in gaps:
        key = gap.ratio.family, gap.ratio.subject.entry.backend, gap.ratio.threads
        groups.setdefault(key, []).append(gap)
    return {key: Standing.of(own) for key, own in groups.items()}


def _rivals(other: Line, line: Line) -> bool:
    """A row that is beyond the host's peak is never called the fastest."""
    same_host = other.entry.row.key.host == line.entry.row.key.host
    return same_host and not other.entry.run.build and not other.flag


def _lead(ours: Line, theirs: Line) -> Lead:
    assert ours.summary and theirs.summary
    between = drift([ours.entry.run.sentinels, theirs.entry.run.sentinels])
    if clearly_faster(theirs.summary, ours.summary, between):
        return "behind"
    ahead = clearly_faster(ours.summary, theirs.summary, between) and not (
        ours.flag or ours.rare_cost
    )
    return "ahead" if ahead else "unclear"
