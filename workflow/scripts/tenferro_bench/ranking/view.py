"""What the page of gaps shows. The Markdown, the site and the CSV all render this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from ..model import text
from ..model.comparison import Confirmation, RowName
from ..model.explanation import FunctionCost
from ..model.text import NOTHING, distinct
from ..pages.views.commands import Commands, flag
from ..pages.views.frames import Columns, frame_of
from ..pages.views.marks import Mark, marks_of
from ..pages.views.provenance import describe_host
from ..pages.views.suite import SuiteView
from ..pages.views.table import Cell, Heading, Table, numeric
from ..store.comparisons import StoredPairs, read_pairs
from .items import LEAST_NS, LEAST_RATIO, REGIMES, TOP, Gap, find_items, has_tenferro, name_of
from .lists import LEAST_CONFIRMED, Listed, in_order, read_confirmation, suites_of

RULES = (
    "An item is a set of rows that share a cause, and that take at least "
    f"{LEAST_RATIO} times as long as the same work does in another library, on another route, or "
    "at fewer threads.",
    "Latency is ranked by the time lost per call, times the number of operations that lose it.",
    f"Throughput is ranked by the ratio, among rows of at least {text.round_duration(LEAST_NS)}.",
    f"The first {TOP} items of each list are measured again in pairs. One is confirmed if its "
    f"ratio lies above {LEAST_CONFIRMED} in all six pairs, and otherwise it moves to the end.",
    "An item's figures are those of one case, which it names, and may not hold for other dtypes.",
)
_MOST_LEADS, _MOST_NAMED, _MOST_FUNCTIONS = 5, 6, 3
_IN_SHORT = ("Item", "Today", "Reachable", "Measured", "Reason")


@dataclass(frozen=True)
class ItemView:
    rank: int
    found: Listed
    profile: str

    @property
    def head(self) -> Gap:
        return self.found.item.head

    @property
    def title(self) -> str:
        item = self.found.item
        what = item.operations[0]
        if len(item.operations) > 1:
            families = distinct(gap.ours.entry.row.task.family for gap in item.gaps)
            among = f" in {families[0]}" if len(families) == 1 else ""
            what = f"small calls of {len(item.operations)} operations{among}"
        if self.head.kind == "threads":
            counts = sorted({gap.ours.entry.threads for gap in item.gaps})
            return f"{what}, at {text.counted(counts, 'thread')}"
        routes = distinct(gap.ours.route_name or gap.ours.entry.backend for gap in item.gaps)
        return f"{what}, on {text.some(routes, 3)}"

    @property
    def status(self) -> str:
        if self.found.row:
            return "confirmed" if self.found.confirmed else "not confirmed"
        return "paired" if self.head.ratio.paired else "unpaired"

    @property
    def issues(self) -> list[int]:
        return sorted({n for gap in self.found.item.gaps for n in gap.ours.entry.case.issues})

    @property
    def marks(self) -> list[Mark]:
        """Those of the times that are shown."""
        lines = self.found.clues.slow, self.found.clues.quick
        found = {mark.name: mark for line in lines for mark in marks_of(line)}
        # Both sides of a pair met the same noise, and the interval has what is left.
        hidden = ("NOISY", "DISTURBED", "PAGE FAULTS") if self.found.pairs else ("PAGE FAULTS",)
        return [mark for name, mark in found.items() if name not in hidden]

    @property
    def functions(self) -> Sequence[FunctionCost]:
        profile = self.found.clues.profile
        gained = (c for c in (profile.costs if profile else ()) if c.counts[1] > c.counts[0])
        return list(gained)[:_MOST_FUNCTIONS]

    @property
    def facts(self) -> Iterator[str]:
        found, head, clues = self.found, self.head, self.found.clues
        entry, other = head.ours.entry, head.other.entry.case.id
        beside = "" if other == entry.case.id else f", as {other}"
        where = "at" if head.kind == "threads" else "on"
        yield (
            f"{entry.case.id} of {head.suite} takes {text.duration(clues.slow_ns)} on "
            f"{name_of(head.ours)} at {text.threads_label(entry.threads)}, and "
            f"{text.duration(clues.quick_ns)} {where} {head.evidence}{beside}"
        )
        if pairs := found.elsewhere:
            yield f"On another host, pairs gave {text.ratio_within(pairs.ratio, pairs.interval)}"
        for row in found.row.rows if found.row else ():
            if row.reason:
                yield f"Measured again, a side had no time ({row.status}: {row.reason})"
        yield f"Reason: {'; '.join(filter(None, found.reason))}"
        if (profile := clues.profile) and profile.problem:
            yield f"There is no profile: {profile.problem}"
        for cost in self.functions if profile else ():
            share = (cost.counts[1] - cost.counts[0]) / (profile.totals[1] if profile else 1)
            inside = f", mostly in {cost.callee}" if cost.callee else ""
            caller = f", called from {cost.caller}" if cost.caller else ""
            yield f"{share:.0%} of its time: {cost.function}{inside}{caller}"
        if len(found.item.gaps) > 1:
            cases = distinct(gap.ours.entry.case.id for gap in found.item.gaps)
            yield f"It covers {len(found.item.gaps)} rows, of {text.some(cases, _MOST_NAMED)}"
        if self.issues:
            yield f"tenferro's known issues: {', '.join(map(str, self.issues))}"

    @property
    def commands(self) -> dict[str, str]:
        ours, other = self.head.ours.entry, self.head.other.entry
        row = RowName(
            suite=self.head.suite, case=ours.case.id, backend=ours.backend, threads=ours.threads
        )
        build, backends = ours.run.build, distinct([other.backend, ours.backend])
        own = Commands.of(row, self.profile, build)
        more = flag("cases", other.case.id != ours.case.id and other.case.id)
        more += flag("threads", other.threads != ours.threads and other.threads)
        found = replace(own, flags=[*own.flags, *more]).to_run(
            build.source if build else None, backends
        )
        if build:
            found["explain"] = own.to_explain(build.source, [ours.backend] if more else backends)
            found["compare"] = own.between(build.source, None)["compare"]
        return found


@dataclass(frozen=True)
class GapsView:
    profile: str
    suites: Sequence[SuiteView]
    confirmation: Confirmation

    @classmethod
    def read(cls, profile: str) -> Self:
        return cls(profile, suites_of(profile), read_confirmation(profile))

    @property
    def subject(self) -> str:
        return "tenferro" if has_tenferro(self.suites) else "the first backend"

    @cached_property
    def _pairs(self) -> StoredPairs | None:
        return read_pairs(self.confirmation.run) if self.confirmation.run else None

    @cached_property
    def _all(self) -> list[dict[str, list[ItemView]]]:
        """The work and the leads, each by regime."""

        def ranked(listed: list[Listed]) -> list[ItemView]:
            return [ItemView(at, each, self.profile) for at, each in enumerate(in_order(listed), 1)]

        profiles = self.confirmation.profiles
        return [
            {
                regime: ranked(
                    [Listed.of(e, self._pairs, profiles) for e in items if e.regime == regime]
                )
                for regime in REGIMES
            }
            for items in find_items(self.suites)
        ]

    @property
    def lists(self) -> dict[str, list[ItemView]]:
        return self._all[0]

    @property
    def top(self) -> dict[str, list[ItemView]]:
        """The first of each list, and then those that moved down."""
        return {
            regime: [each for each in own if each.rank <= TOP or each.found.refuted]
            for regime, own in self.lists.items()
        }

    @property
    def leads(self) -> dict[str, list[ItemView]]:
        return {regime: own[:_MOST_LEADS] for regime, own in self._all[1].items() if own}

    @property
    def is_worth_showing(self) -> bool:
        """Without tenferro's rows, it is so only once `gaps` was asked for."""
        has_items = self.leads or any(self.lists.values())
        return bool(has_items and (has_tenferro(self.suites) or self.confirmation.run))

    @property
    def facts(self) -> list[str]:
        entries = [entry for suite in self.suites for entry in suite.entries]
        sources = distinct(e.run.build.source.describe() for e in entries if e.run.build)
        days = sorted(entry.run.timestamp[:10] for entry in entries)
        hosts = distinct(host for suite in self.suites for host in suite.hosts)
        found = [
            f"From {text.counted(len(self.suites), 'suite')}"
            + (f" of tenferro {'; '.join(sources)}" if sources else "")
            + f", measured on {'; '.join(hosts)}, on {' to '.join(distinct([days[0], days[-1]]))}"
        ]
        again = [each.found for own in self.lists.values() for each in own if each.found.row]
        if not (again and self._pairs):
            return [*found, "No item has been measured again. The command gaps does that"]
        run, confirmed = self._pairs.run, sum(each.confirmed for each in again)
        found.append(
            f"Pairs confirmed {confirmed} of {text.counted(len(again), 'item')}, on "
            f"{describe_host(run.runs[0].host)}, on {run.timestamp[:10]}"
        )
        if any(each.elsewhere for each in again):
            found.append("That is another host, so the times and ratios here are the suites' own")
        return found

    @cached_property
    def frame(self) -> pd.DataFrame:
        items = (item for own in self.lists.values() for item in own)
        return frame_of(COLUMNS, [(item, gap) for item in items for gap in item.found.item.gaps])


def table_of(items: Sequence[ItemView], *, leads: bool = False, short: bool = False) -> Table:
    """Of one regime. A `short` one fits a terminal."""
    per_call = items[0].found.item.regime == "latency"

    def row(item: ItemView) -> Iterator[Cell | str]:
        found, clues = item.found, item.found.clues
        case = item.head.ours.entry.case.id
        yield Cell.of(item.rank)
        yield Cell(item.title, note="" if short or case.partition("/")[0] in item.title else case)
        times_ns = (clues.quick_ns, clues.slow_ns) if leads else (clues.slow_ns, clues.quick_ns)
        yield from (Cell.of(ns, text.duration) for ns in times_ns)
        yield item.head.evidence
        if per_call:
            yield Cell.of(found.apart_ns, text.duration)
        yield Cell(text.ratio_within(found.ratio, found.interval), found.ratio)
        yield ", ".join([item.status, *(mark.name for mark in item.marks)])
        name, figures = found.reason
        yield Cell(name, note=figures if leads or (not found.pairs and "page" in figures) else "")
        if not leads:
            yield ", ".join(map(str, item.issues)) or NOTHING

    headings: list[Heading | str] = [*numeric("Rank"), "Item"]
    headings += numeric("Time", "The other's") if leads else numeric("Today", "Reachable")
    headings.append("Library" if leads else "Evidence")
    if per_call:
        headings += numeric("Gained per call" if leads else "Lost per call")
    headings += [*numeric("Ratio"), "Measured"]
    headings += ["Why the other is slower"] if leads else ["Reason", "Issues"]
    table = Table.of(headings, map(row, items))
    kept = [at for at, each in enumerate(table.headings) if not short or each.text in _IN_SHORT]
    return Table([table.headings[at] for at in kept], [[r[at] for at in kept] for r in table.rows])


def _figures(item: ItemView, gap: Gap) -> Listed:
    """Only an item's first gap is measured again."""
    return (
        item.found
        if gap is item.head
        else Listed.of(replace(item.found.item, gaps=[gap]), None, ())
    )


COLUMNS: Columns[tuple[ItemView, Gap]] = {
    "rank": lambda e: e[0].rank,
    "regime": lambda e: e[0].found.item.regime,
    "suite": lambda e: e[1].suite,
    "case": lambda e: e[1].ours.entry.case.id,
    "backend": lambda e: e[1].ours.entry.backend,
    "threads": lambda e: e[1].ours.entry.threads,
    "time_ns": lambda e: _figures(*e).clues.slow_ns,
    "reachable_ns": lambda e: _figures(*e).clues.quick_ns,
    "evidence": lambda e: e[1].evidence,
    "ratio": lambda e: _figures(*e).ratio,
    "ratio_ci_low": lambda e: (ends := _figures(*e).interval) and ends[0],
    "ratio_ci_high": lambda e: (ends := _figures(*e).interval) and ends[1],
    "confirmed": lambda e: e[0].found.confirmed,
    "reason": lambda e: e[0].found.reason.name,
    "function": lambda e: e[0].functions[0].function if e[0].functions else "",
    "item": lambda e: e[0].title,
    "route": lambda e: e[1].ours.route_name,
    "evidence_case": lambda e: e[1].other.entry.case.id,
    "measured_again": lambda e: bool(_figures(*e).pairs),
    "issues": lambda e: " ".join(map(str, e[1].ours.entry.case.issues)),
}
