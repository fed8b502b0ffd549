"""Where tenferro is behind and ahead, over all the suites."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.text import distinct
from . import ratios
from .marks import Mark, marks_of
from .ratios import Mean, Ratio
from .suite import SuiteView


@dataclass(frozen=True)
class Operation:
    """One operation's gaps in one suite, at one thread count."""

    suite: SuiteView
    name: str
    threads: int
    mean: Mean
    gaps: Sequence[Ratio]
    """The highest ratio comes first."""

    @property
    def middle(self) -> Ratio:
        return self.gaps[len(self.gaps) // 2]

    @property
    def marks(self) -> list[Mark]:
        """The warnings of all the rows in its mean."""
        return _marks(self.gaps)

    @property
    def other_marks(self) -> list[Mark]:
        """Those warnings that its first gap does not show."""
        shown = {mark.name for mark in _marks(self.gaps[:1])}
        return [Mark(name, "") for name in sorted({mark.name for mark in self.marks} - shown)]


def counted_once(suites: Sequence[SuiteView]) -> list[list[Ratio]]:
    """Each suite's gaps, without those that count elsewhere.

    A measurement counts under the suite that ran it, or else under the first that shows it.
    """
    shown = [(suite, gap) for suite in suites for gap in suite.gaps]
    shown.sort(key=lambda each: each[0].spec.suite != each[1].subject.entry.run.suite)
    firsts = {gap.subject.entry.row.key.id: id(gap) for _, gap in reversed(shown)}
    counted = set(firsts.values())
    return [[gap for gap in suite.gaps if id(gap) in counted] for suite in suites]


def operations(suites: Sequence[SuiteView]) -> list[Operation]:
    """The furthest behind first."""
    found = []
    for suite, gaps in zip(suites, counted_once(suites), strict=True):
        gaps.sort(key=lambda gap: -gap.value)
        groups = defaultdict(list)
        for gap in gaps:
            entry = gap.subject.entry
            groups[gap.regime, entry.case.labels.operation, entry.threads].append(gap)
        means = ratios.means(gaps, "operation", "threads")
        found += [Operation(suite, key[1], key[2], means[key], own) for key, own in groups.items()]
    return sorted(found, key=lambda each: -each.mean.value)


@dataclass(frozen=True)
class MachineGaps:
    profile: str
    suites: Sequence[SuiteView]
    behind: Sequence[Operation]
    ahead: Sequence[Operation]

    @property
    def hosts(self) -> list[str]:
        return distinct(host for suite in self.suites for host in suite.hosts)

    @property
    def sources(self) -> list[str]:
        """Those of tenferro that its reports show."""
        builds = (entry.run.build for suite in self.suites for entry in suite.entries)
        return distinct(build.source.describe() for build in builds if build)

    @property
    def days(self) -> list[str]:
        days = sorted(entry.run.timestamp[:10] for suite in self.suites for entry in suite.entries)
        return distinct([days[0], days[-1]])

    @property
    def notes(self) -> list[str]:
        """What the workers said of the rows behind the listed operations."""
        return distinct(
            f"{each.name}: {mark.detail}"
            for each in (*self.behind, *self.ahead)
            for mark in each.marks
            if mark.name == "NOTE"
        )


def machine_gaps(profile: str, suites: Sequence[SuiteView], most: int) -> MachineGaps | None:
    """None if no suite has another library beside tenferro."""
    ranked = operations(suites)
    if not ranked:
        return None
    behind = [each for each in ranked if each.mean.lead == "behind"]
    ahead = [each for each in reversed(ranked) if each.mean.lead == "ahead"]
    return MachineGaps(profile, suites, _one_each(behind)[:most], _one_each(ahead)[:most])


def _one_each(ranked: Sequence[Operation]) -> list[Operation]:
    """An operation would otherwise fill the list with its thread counts and suites."""
    firsts: dict[str, Operation] = {}
    for each in ranked:
        firsts.setdefault(each.name, each)
    return list(firsts.values())


def _marks(gaps: Sequence[Ratio]) -> list[Mark]:
    lines = (line for gap in gaps for line in (gap.subject, gap.reference))
    return distinct(mark for line in lines for mark in marks_of(line))
