"""The first page. It lists only the largest of everything, so that it opens at once."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ...model.base import UserError
from ...model.comparison import Confirmation
from ...model.reports import Report
from ...model.text import distinct
from ...ranking.lists import read_confirmation
from ...ranking.view import GapsView, ItemView
from ..views.lines import Line
from ..views.provenance import shared_hosts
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
    gaps: list[GapsView] = field(default_factory=list)
    matrices: list[Place] = field(default_factory=list)
    stepped: dict[Hashable, tuple[Place, Line, SuspectedStep]] = field(default_factory=dict)

    def add_gaps(self, skipped: list[str]) -> None:
        """Adds to `skipped` a confirmation that is damaged, and ranks without it."""
        for profile in distinct(suite.place.profile for suite in self.suites):
            own = [suite.view for suite in self.suites if suite.place.profile == profile]
            try:
                view = GapsView(profile, own, read_confirmation(profile))
                is_shown = view.is_worth_showing
            except UserError as error:
                skipped.append(str(error))
                is_shown = (view := GapsView(profile, own, Confirmation())).is_worth_showing
            if is_shown:
                self.gaps.append(view)
        self.gaps.sort(key=lambda view: -len(view.suites))

    @property
    def shared_hosts(self) -> list[str]:
        return shared_hosts((s.place.profile, e.run) for s in self.suites for e in s.view.entries)

    def place_of(self, item: ItemView) -> Place:
        return Place(Report("suite", item.profile, item.head.suite))

    def add_step(self, place: Place, line: Line, step: SuspectedStep) -> None:
        if not place.trial:
            self.stepped.setdefault(series_key(line.entry), (place, line, step))

    @property
    def steps(self) -> list[tuple[Place, Line, SuspectedStep]]:
        return sorted(self.stepped.values(), key=lambda each: -size_of(each[2]))[:MOST_LISTED]


def size_of(step: SuspectedStep) -> float:
    return abs(math.log(step.ratio))
