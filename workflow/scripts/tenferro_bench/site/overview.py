"""The first page: what it keeps of each report, which is little, so that it opens at once."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

from ..analysis.outcome import outcome_of
from ..report import caveats, conditions
from ..report.lines import Line
from ..report.provenance import describe_backends, describe_host
from ..report.templating import distinct
from .cases import CasePage
from .gaps import Gap, Standing, by_family, measurement, once_each
from .history import Suspicion, series_key
from .reports import ComparisonReport, Place, SuiteReport

MOST_LISTED = 100


@dataclass(frozen=True)
class Digest:
    """A report in a few words."""

    place: Place
    tally: str
    hosts: list[str]
    subjects: list[str]
    remarks: list[str]
    standing: Standing | None = None
    untimed: int = 0
    """Those of tenferro's rows that did not pass, which no ratio shows."""
    lost_rows: int = 0


def digest_of(report: SuiteReport) -> Digest:
    entries, gaps = report.entries, once_each(report.gaps)
    return Digest(
        report.place,
        outcome_of(entries, report.spec).tally(),
        distinct(describe_host(entry.run.host) for entry in entries),
        describe_backends(entries),
        [*conditions.remarks(entries), *report.spec.notes],
        Standing.of(gaps) if gaps else None,
        sum(entry.row.status != "ok" for entry in entries if entry.run.build),
        report.lost_rows,
    )


def digest_of_comparison(report: ComparisonReport) -> Digest:
    spec, entries = report.comparison.spec, report.comparison.entries
    sides = [side for entry in entries for side in entry.sides]
    hosts = distinct(describe_host(side.run.host) for side in sides)
    remarks = [*caveats.of_comparison(report.comparison), caveats.rarest_seen(report.comparison)]
    return Digest(report.place, report.conclusion.tally(), hosts, list(spec.suites), remarks)


@dataclass
class Overview:
    """Trials are listed, and count towards nothing."""

    suites: list[Digest] = field(default_factory=list)
    comparisons: list[Digest] = field(default_factory=list)
    trials: list[Digest] = field(default_factory=list)
    matrices: list[Place] = field(default_factory=list)
    families: list[tuple[Place, tuple[str, str, int], Standing]] = field(default_factory=list)
    leads: dict[Hashable, str] = field(default_factory=dict)
    widest: list[tuple[Place, Gap]] = field(default_factory=list)
    stepped: set[Hashable] = field(default_factory=set)
    steps: list[tuple[Place, Line, Suspicion]] = field(default_factory=list)

    def add_comparison(self, digest: Digest) -> None:
        (self.trials if digest.place.trial else self.comparisons).append(digest)

    def add_suite(self, report: SuiteReport, digest: Digest) -> None:
        place, gaps = report.place, once_each(report.gaps)
        (self.trials if place.trial else self.suites).append(digest)
        if place.trial:
            return
        self.families += [(place, key, own) for key, own in by_family(gaps).items()]
        self.families.sort(key=lambda family: -family[2].mean)
        new = [gap for gap in gaps if measurement(gap) not in self.leads]
        self.leads |= {measurement(gap): gap.lead for gap in new}
        self.widest += [(place, gap) for gap in new if gap.ratio.value > 1]
        self.widest.sort(key=lambda each: -each[1].ratio.value)
        del self.widest[MOST_LISTED:]

    def add_case(self, place: Place, page: CasePage) -> None:
        for past in (past for past in page.pasts if past.series.suspicions and not place.trial):
            if (key := series_key(past.line.entry)) not in self.stepped:
                self.stepped.add(key)
                largest = max(past.series.suspicions, key=_size)
                self.steps.append((place, past.line, largest))
                self.steps.sort(key=lambda step: -_size(step[2]))
                del self.steps[MOST_LISTED:]


def _size(suspicion: Suspicion) -> float:
    return abs(math.log(suspicion.ratio))
