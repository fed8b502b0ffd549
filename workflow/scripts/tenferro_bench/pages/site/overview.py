"""The first page. It lists only the largest of everything, so that it opens at once."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ..views import gaps
from ..views.gaps import Operation
from ..views.lines import Line
from .history import SuspectedStep, series_key
from .places import Place
from .suites import SuiteReport

MOST_LISTED = 100


@dataclass
class Overview:
    """Trials are listed, and count towards nothing."""

    suites: Sequence[SuiteReport]
    trials: list[tuple[Place, str]] = field(default_factory=list)
    """Each with its tally."""
    matrices: list[Place] = field(default_factory=list)
    stepped: dict[Hashable, tuple[Place, Line, SuspectedStep]] = field(default_factory=dict)

    @property
    def operations(self) -> list[tuple[Place, Operation]]:
        """The furthest behind first."""
        places = {id(suite.view): suite.place for suite in self.suites}
        ranked = gaps.operations([suite.view for suite in self.suites])
        return [(places[id(each.suite)], each) for each in ranked]

    def add_step(self, place: Place, line: Line, step: SuspectedStep) -> None:
        if not place.trial:
            self.stepped.setdefault(series_key(line.entry), (place, line, step))

    @property
    def steps(self) -> list[tuple[Place, Line, SuspectedStep]]:
        return sorted(self.stepped.values(), key=lambda each: -size_of(each[2]))[:MOST_LISTED]


def size_of(step: SuspectedStep) -> float:
    return abs(math.log(step.ratio))
