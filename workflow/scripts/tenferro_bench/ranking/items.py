"""From a profile's reports to pieces of work, each with a time that is known to be reachable."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Literal

from ..model.fingerprint import fingerprint
from ..model.text import distinct, grouped, threads_label
from ..pages.views.lines import MOSTLY, Line, Regime
from ..pages.views.ratios import Ratio, ratio_of
from ..pages.views.suite import SuiteView
from ..pages.views.timed import different_work, shows_the_way

Kind = Literal["library", "route", "threads"]

REGIMES: tuple[Regime, ...] = ("latency", "throughput")
TOP = 10
LEAST_RATIO = 1.25
LEAST_NS = 100_000
"""A shorter row's throughput matters to few programs."""
_SHARED_BY, _SHARED_WITHIN = 3, 3
"""So many operations make a cost a common one, and so many times that cost is still the same."""


@dataclass(frozen=True)
class Gap:
    """One of tenferro's rows, and another row that does its work. In a lead, ours is quicker."""

    suite: str
    ours: Line
    other: Line
    kind: Kind
    ratio: Ratio
    """The slower one's time over the quicker one's, as far as the suite's rows show."""

    @property
    def id(self) -> str:
        return fingerprint(*self.ratio.measurement)

    @property
    def operation(self) -> str:
        return self.ours.entry.case.labels.operation

    @property
    def apart_ns(self) -> float:
        """For one operation of a chain or a loop."""
        return (self.ratio.subject.op_ns or 0) * (1 - 1 / self.ratio.value)

    @property
    def is_clear(self) -> bool:
        interval = self.ratio.interval
        return bool(interval and interval[0] > 1 and self.ratio.value >= LEAST_RATIO)

    @property
    def evidence(self) -> str:
        if self.kind == "threads":
            return threads_label(self.other.entry.threads)
        return self.other.entry.backend if self.kind == "library" else name_of(self.other)


def name_of(line: Line) -> str:
    """Its backend, with its route if the case chose that."""
    return " ".join(filter(None, [line.entry.backend, line.entry.case.route]))


@dataclass(frozen=True)
class Item:
    regime: Regime
    gaps: Sequence[Gap]
    """The first stands for them all, and is the one that is confirmed."""

    @property
    def head(self) -> Gap:
        return self.gaps[0]

    @cached_property
    def operations(self) -> list[str]:
        return distinct(gap.operation for gap in self.gaps)

    def weight(self, ratio: float, apart_ns: float) -> float:
        """What its list is ranked by, given its first gap's figures."""
        return apart_ns * len(self.operations) if self.regime == "latency" else ratio


def has_tenferro(suites: Iterable[SuiteView]) -> bool:
    return any(entry.run.build for suite in suites for entry in suite.entries)


def find_items(suites: Sequence[SuiteView]) -> tuple[list[Item], list[Item]]:
    """The work, and the leads. Each has the latency items first, and the largest first."""
    built = has_tenferro(suites)
    gaps: dict[tuple[str, bool], Gap] = {}
    leads: dict[str, Gap] = {}
    for suite in suites:
        matched = _matched_by_a_plain_call(suite)
        for line, found in _candidates(suite, built=built):
            # A row that several suites show counts once, under the suite that ran it.
            key, ran_it = line.entry.row.key.id, line.entry.run.suite == suite.spec.suite
            for gap in _chosen(found):
                if (place := (key, gap.kind == "threads")) not in gaps or ran_it:
                    gaps[place] = gap
            if key not in matched and (lead := _lead(found)) and (key not in leads or ran_it):
                leads[key] = lead
    return _items(gaps.values()), _items(leads.values())


def _matched_by_a_plain_call(suite: SuiteView) -> set[str]:
    """A compiled row is ranked only beside compiled ones, but it has no lead if it loses here."""
    unranked = (r for r in suite.all_ratios if not r.is_fair and r.value * LEAST_RATIO > 1)
    return {r.measurement[0] for r in unranked if shows_the_way(r.reference, r.subject)}


def _candidates(suite: SuiteView, *, built: bool) -> Iterator[tuple[Line, list[Gap]]]:
    """Each of our lines, with all that do its work. Without tenferro, the first backend's."""

    def is_ours(line: Line) -> bool:
        return bool(line.entry.run.build) if built else line.entry.backend == suite.backends[0]

    def counts(line: Line) -> bool:
        task = line.entry.row.task
        return bool(line.summary and not (line.flag or task.setup or task.nth_call))

    libraries = grouped((r for r in suite.all_ratios if r.is_fair), lambda each: id(each.subject))
    for alike in grouped(filter(is_ours, filter(counts, suite.lines)), _work_of).values():
        for line in alike:
            others: list[tuple[Line, Kind | None]] = [(e, _kind(line, e)) for e in alike]
            for other in (each.reference for each in libraries.get(id(line), ())):
                same_host = other.entry.row.key.host == line.entry.row.key.host
                if same_host and counts(other) and not is_ours(other):
                    others.append((other, "library"))
            found = (
                Gap(suite.spec.suite, line, other, kind, ratio)
                for other, kind in others
                if kind and (ratio := ratio_of(line, other))
            )
            yield line, list(found)


def _work_of(line: Line) -> str:
    task = line.entry.row.task
    instance = task.instance and (task.instance.content, task.instance.strategy)
    return fingerprint(task.workload, instance, line.entry.row.key.host)


def _kind(line: Line, other: Line) -> Kind | None:
    """As what evidence another of our own lines of the same work serves."""
    if name_of(line) == name_of(other):
        fewer = other.entry.threads < line.entry.threads
        return "threads" if fewer and not different_work(line, other) else None
    same_threads = other.entry.threads == line.entry.threads
    return "route" if same_threads and shows_the_way(other, line) else None


def _chosen(found: Sequence[Gap]) -> Iterator[Gap]:
    """What more threads lose is work of its own. Of the rest, our own route is the best proof."""

    def strength(gap: Gap) -> tuple[bool, float, bool]:
        """One measurement may stand under two cases, and `explain` needs the same case."""
        return gap.is_clear, gap.ratio.value, gap.ours.entry.case.id == gap.other.entry.case.id

    best = {kind: max(own, key=strength) for kind, own in grouped(found, lambda g: g.kind).items()}
    route, library = best.get("route"), best.get("library")
    if route and library and library.is_clear:
        closes_most = route.is_clear and route.apart_ns > MOSTLY * library.apart_ns
        route = route if closes_most else None
    other, threads = route or library, best.get("threads")
    if threads:
        yield threads
    is_of_threads = (
        other and threads and threads.is_clear and threads.apart_ns > MOSTLY * other.apart_ns
    )
    if other and not is_of_threads:
        yield other


def _lead(found: Sequence[Gap]) -> Gap | None:
    """Over the quickest other library."""
    libraries = (gap for gap in found if gap.kind == "library" and not gap.ours.rare_cost)
    if not (gap := max(libraries, key=lambda each: each.ratio.value, default=None)):
        return None
    ratio = ratio_of(gap.other, gap.ours)
    return replace(gap, ratio=ratio) if ratio else None


def _items(gaps: Iterable[Gap]) -> list[Item]:
    by_regime = grouped(gaps, lambda gap: gap.ratio.regime)
    latency = by_regime.get("latency", [])
    common = _common_costs(latency)

    def cause(gap: Gap) -> Hashable:
        shared = (s for s in _scopes(gap) if gap.apart_ns <= _SHARED_WITHIN * common.get(s, 0))
        return next(shared, ("alone", gap.operation, gap.kind))

    items = []
    for own in grouped((gap for gap in latency if gap.is_clear), cause).values():
        own.sort(key=lambda gap: -gap.apart_ns)
        single = [gap for gap in own if gap.ours.entry.case.ops_per_call == 1] or own
        # A least call shows a cost per call with nothing else in it.
        plain = [gap for gap in single if gap.ours.entry.row.task.workload.is_least] or single
        middle = plain[(len(plain) - 1) // 2]
        items.append(Item("latency", [middle, *(gap for gap in own if gap is not middle)]))
    long = (
        gap
        for gap in by_regime.get("throughput", [])
        if gap.is_clear and (each := gap.ratio.subject.summary) and each.median_ns >= LEAST_NS
    )
    for own in grouped(long, lambda gap: (gap.operation, gap.kind)).values():
        items.append(Item("throughput", sorted(own, key=lambda gap: -gap.ratio.value)))
    return sorted(items, key=lambda e: (e.regime, -e.weight(e.head.ratio.value, e.head.apart_ns)))


def _scopes(gap: Gap) -> list[tuple[str, ...]]:
    """Where a cost may be common: on a whole route, or in one family there. Threads cost alike."""
    route = gap.kind, gap.ours.route_name if gap.kind != "threads" else ""
    return [route, (*route, gap.ours.entry.row.task.family)]


def _common_costs(gaps: Sequence[Gap]) -> dict[tuple[str, ...], float]:
    """By scope, what its middle operation loses. Those that lose nothing count too."""
    lost: dict[tuple[str, ...], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for gap in gaps:
        for scope in _scopes(gap):
            lost[scope][gap.operation].append(gap.apart_ns)
    return {
        scope: median(map(median, operations.values()))
        for scope, operations in lost.items()
        if len(operations) >= _SHARED_BY
    }
