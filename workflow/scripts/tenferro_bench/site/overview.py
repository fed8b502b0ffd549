"""The first page. It lists only the largest of everything, so that it opens at once."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..views import ratios
from ..views.lines import Line
from ..views.marks import Mark, marks_of
from ..views.ratios import Mean, Ratio
from .history import SuspectedStep, series_key
from .places import Place
from .suites import IN_THE_OVERVIEW, SuiteReport

MOST_LISTED = 100


class Operation(NamedTuple):
    place: Place
    name: str
    threads: int
    mean: Mean
    gaps: Sequence[Ratio]
    """The widest first."""

    @property
    def other_marks(self) -> list[Mark]:
        """The warnings of the rows in its mean that its widest gap does not show."""
        first, *rest = ({*marks_of(gap.subject), *marks_of(gap.reference)} for gap in self.gaps)
        names = {mark.name for marks in rest for mark in marks} - {mark.name for mark in first}
        return [Mark(name, "") for name in sorted(names)]


@dataclass
class Overview:
    """Trials are listed, and count towards nothing."""

    suites: Sequence[SuiteReport]
    trials: list[tuple[Place, str]] = field(default_factory=list)
    """Each with its tally."""
    matrices: list[Place] = field(default_factory=list)
    stepped: dict[Hashable, tuple[Place, Line, SuspectedStep]] = field(default_factory=dict)

    @property
    def mean(self) -> Mean | None:
        return ratios.mean_of([gap for suite in self.suites for gap in suite.gaps(IN_THE_OVERVIEW)])

    @property
    def operations(self) -> list[Operation]:
        """The furthest behind first."""
        found = []
        for suite in self.suites:
            gaps, groups = suite.gaps(IN_THE_OVERVIEW), defaultdict(list)
            for gap in gaps:
                entry = gap.subject.entry
                groups[entry.case.labels.operation, entry.threads].append(gap)
            means = ratios.means(gaps, "operation", "threads")
            found += [Operation(suite.place, *key, means[key], own) for key, own in groups.items()]
        return sorted(found, key=lambda each: -each.mean.value)

    def add_step(self, place: Place, line: Line, step: SuspectedStep) -> None:
        if not place.trial:
            self.stepped.setdefault(series_key(line.entry), (place, line, step))

    @property
    def steps(self) -> list[tuple[Place, Line, SuspectedStep]]:
        return sorted(self.stepped.values(), key=lambda each: -size_of(each[2]))[:MOST_LISTED]


def size_of(step: SuspectedStep) -> float:
    return abs(math.log(step.ratio))
