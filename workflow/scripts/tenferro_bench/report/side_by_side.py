"""Backends beside each other: a case a row, their ratios, and who is fastest."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from ..analysis.drift import clearly_faster, drift
from .lines import Line

_WORST = 10


def by_case(lines: Sequence[Line]) -> list[list[Line]]:
    """Each case at each thread count, with its line of every backend."""
    groups: dict[tuple[int, str], list[Line]] = {}
    for line in lines:
        groups.setdefault((line.entry.threads, line.entry.case.id), []).append(line)
    return list(groups.values())


def fastest(lines: Sequence[Line]) -> Line | None:
    timed = [(line, line.summary) for line in lines if line.summary]
    if len(timed) < 2 or not all(comparable(timed[0][0], line) for line, _ in timed):
        return None
    best, summary = min(timed, key=lambda pair: pair[1].median_ns)
    ahead = all(
        clearly_faster(summary, theirs, drift([best.entry.run.sentinels, line.entry.run.sentinels]))
        for line, theirs in timed
        if line is not best
    )
    return best if ahead and not (best.flag or best.rare_cost) else None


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
    def family(self) -> str:
        entry = self.subject.entry
        return entry.case.labels.family or entry.row.task.family

    @property
    def threads(self) -> int:
        return self.subject.entry.threads


def comparable(one: Line, other: Line) -> bool:
    return one.entry.row.task.allocates == other.entry.row.task.allocates


def ratio(subject: Line, reference: Line) -> Ratio | None:
    if not (subject.summary and reference.summary and comparable(subject, reference)):
        return None
    return Ratio(subject, reference, subject.summary.median_ns / reference.summary.median_ns)


def ratios(lines: Sequence[Line]) -> list[Ratio]:
    """tenferro's to every other library's or, without both kinds, the first backend's.

    A case that tenferro takes no part in has no such ratio where other cases have tenferro's.
    """
    found, seen, with_tenferro = [], set(), any(line.entry.run.build for line in lines)
    for group in by_case(lines):
        # One measurement may be printed under two cases, and must not count twice.
        if (rows := tuple(line.entry.row.key.id for line in group)) in seen:
            continue
        seen.add(rows)
        subjects = [line for line in group if line.entry.run.build]
        references = [line for line in group if not line.entry.run.build]
        if not references or not with_tenferro:
            subjects, references = group[:1], group[1:]
        found += [ratio(subject, other) for subject in subjects for other in references]
        found += [
            ratio(line.stands_beside, line)
            for line in group
            if line.stands_beside and line.stands_beside.entry.backend != line.entry.backend
        ]
    return list(filter(None, found))


def means(found: Sequence[Ratio]) -> dict[tuple[int, str], dict[str, tuple[float, int]]]:
    """By thread count and family, each pair's geometric mean and its number of cases."""
    values: dict[tuple[int, str], dict[str, list[float]]] = {}
    for each in found:
        pairs = values.setdefault((each.threads, each.family), {})
        pairs.setdefault(each.pair, []).append(each.value)
    return {
        row: {pair: (geometric_mean(all_), len(all_)) for pair, all_ in pairs.items()}
        for row, pairs in values.items()
    }


def worst(found: Sequence[Ratio]) -> list[Ratio]:
    """The cases with the highest ratios, each by its worst."""
    cases: dict[str, Ratio] = {}
    for each in sorted(found, key=lambda each: -each.value):
        cases.setdefault(each.subject.entry.case.id, each)
    return list(cases.values())[:_WORST]
