"""The first page: what it keeps of each report, which is little, so that it opens at once."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

from ..views import ratios
from ..views.comparison import ComparisonView
from ..views.lines import Line
from ..views.ratios import Mean, Ratio
from .cases import CasePage
from .history import SuspectedStep, series_key
from .reports import Place, SuiteReport

MOST_LISTED = 100


@dataclass(frozen=True)
class SuiteSummary:
    place: Place
    tally: str
    hosts: list[str]
    libraries: list[str]
    mean: Mean | None
    families: list[tuple[Place, tuple[str, str, int], Mean]]
    """By family, tenferro's backend and thread count."""
    untimed: int
    """Those of tenferro's rows that did not pass, which no ratio shows."""
    lost_rows: int


@dataclass
class Overview:
    """Trials are listed, and count towards nothing."""

    suites: list[SuiteSummary] = field(default_factory=list)
    comparisons: list[tuple[Place, ComparisonView]] = field(default_factory=list)
    trials: list[tuple[Place, str]] = field(default_factory=list)
    """Each with its tally."""
    matrices: list[Place] = field(default_factory=list)
    leads: dict[Hashable, str] = field(default_factory=dict)
    widest: list[tuple[Place, Ratio]] = field(default_factory=list)
    stepped: set[Hashable] = field(default_factory=set)
    steps: list[tuple[Place, Line, SuspectedStep]] = field(default_factory=list)

    def add_comparison(self, place: Place, view: ComparisonView) -> None:
        if place.trial:
            self.trials.append((place, view.conclusion.tally()))
        else:
            self.comparisons.append((place, view))

    def add_suite(self, place: Place, report: SuiteReport) -> SuiteSummary:
        view, gaps = report.view, ratios.once_each(report.view.gaps)
        families = ratios.means(gaps, "family", "backend", "threads")
        summary = SuiteSummary(
            place,
            view.outcome.tally(),
            view.hosts,
            view.libraries,
            ratios.mean_of(gaps),
            [(place, key, mean) for key, mean in families.items()],
            sum(entry.row.status != "ok" for entry in view.entries if entry.run.build),
            report.lost_rows,
        )
        if place.trial:
            self.trials.append((place, summary.tally))
            return summary
        self.suites.append(summary)
        new = [gap for gap in gaps if gap.measurement not in self.leads]
        self.leads |= {gap.measurement: gap.lead for gap in new}
        self.widest += [(place, gap) for gap in new if gap.value > 1]
        self.widest.sort(key=lambda each: -each[1].value)
        del self.widest[MOST_LISTED:]
        return summary

    def add_case(self, place: Place, page: CasePage) -> None:
        for past in (past for past in page.histories if past.series.steps and not place.trial):
            if (key := series_key(past.line.entry)) not in self.stepped:
                self.stepped.add(key)
                largest = max(past.series.steps, key=_size)
                self.steps.append((place, past.line, largest))
                self.steps.sort(key=lambda step: -_size(step[2]))
                del self.steps[MOST_LISTED:]


def _size(step: SuspectedStep) -> float:
    return abs(math.log(step.ratio))
