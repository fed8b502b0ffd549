"""What the status page shows: each machine's health, its regressions and its latest verdicts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ...analysis.findings import VERDICTS, Finding, verdict_counts
from ...analysis.statistics import deciles
from ...model import text
from ...model.comparison import ComparisonSpec
from ...model.text import counted, distinct
from ...unit_tests.record import UnitTests
from . import caveats, provenance
from .comparison import ComparisonView
from .table import Cell, Heading, Table, numeric
from .watch import WatchView

ABOUT_SPEEDUPS = (
    "A row is one case at one thread count. The tables give the largest changes that a paired "
    "comparison confirmed, and each comparison's page has all its rows. A speedup is the "
    "baseline's time over the candidate's in neighbouring batches, so it need not be the quotient "
    "of the two p50s."
)
_OUTCOMES = {"passed": "✅ Passed", "failed": "❌ Failed", "unavailable": "⚠️ Could not run"}
_FRESH_FOR = timedelta(days=14)
"""For a machine that nothing watches."""
_MOST_UNDECIDED = 0.2
_MOST_LISTED = 8


class Health(NamedTuple):
    state: Literal["healthy", "regressed", "stale", "unknown"]
    reason: str


@dataclass(frozen=True)
class MachineStatus:
    profile: str
    comparisons: Sequence[ComparisonView]
    """Of one pair of sides. A machine whose watch has never finished a comparison has none."""
    watches: Sequence[WatchView]
    tests: UnitTests | None
    log: Path | None
    now: datetime
    damaged: Sequence[str]
    """What is wrong with the results that may be newer than those shown."""
    elsewhere: Sequence[ComparisonView]
    """Of the same sides and other suites, but older and from another host."""

    @property
    def spec(self) -> ComparisonSpec:
        return self.comparisons[0].spec

    def _of(self, *verdicts: str) -> list[Finding]:
        return [f for v in verdicts for each in self.comparisons for f in each.conclusion.of(v)]

    @property
    def subject(self) -> str:
        if self.watches:
            return "; ".join(each.watch.subject for each in self.watches)
        if not self.comparisons:
            return "its results cannot be read"
        entry = self.comparisons[0].comparison.entries[0]
        builds = [side.run.build for side in entry.sides]
        name = f"{builds[-1].source.name or 'tenferro'} " if builds[0] and builds[-1] else ""
        suites = ", ".join(suite for each in self.comparisons for suite in each.spec.suites)
        sides = " → ".join(self.spec.sides)
        return f"{name}{sides}, on {suites}"

    @property
    def fresh_until(self) -> datetime:
        if self.watches:
            return min(each.fresh_until for each in self.watches)
        stamps = (
            datetime.fromisoformat(each.comparison.run.timestamp) for each in self.comparisons
        )
        return max(stamps, default=self.now) + _FRESH_FOR

    @property
    def health(self) -> Health:
        """The worst state that applies, with every reason."""
        stale = self.now > self.fresh_until
        faults, doubts = self._faults(), self._doubts()
        if stale:
            ages = [each.last_good for each in self.watches]
            doubts += ages or [f"Nothing was compared for over {_FRESH_FOR.days} days"]
        gains = self._shares(faster="Faster")
        if faults:
            return Health("regressed", ". ".join(faults + gains + doubts))
        if doubts:
            return Health("stale" if stale else "unknown", ". ".join(doubts + gains))
        sound = f"No regression in {counted(self._counts['rows'], 'row')}"
        return Health("healthy", ". ".join([sound, *gains]))

    @cached_property
    def _counts(self) -> Counter[str]:
        """A watch's record has its own, since it compares some rows with other commits."""
        found = Counter[str]()
        for watch in (each.watch for each in self.watches if each.watch.references):
            unjudged = sum(len(each.rows) for each in watch.not_judged)
            found.update(
                rows=watch.rows, counted=watch.rows, unjudged=unjudged, undecided=watch.inconclusive
            )
        for each in () if found else self.comparisons:
            verdicts, conclusion = Counter(each.counts), each.conclusion
            undecided = sum(
                verdicts[v] for v in ("inconclusive", "changed", "failed", "unavailable")
            )
            found.update(
                rows=verdicts.total(),
                counted=undecided + sum(verdicts[v] for v in ("slower", "faster", "same")),
                unjudged=len(conclusion.not_judged),
                undecided=undecided,
                over=sum(finding.allocates_too_often for finding in conclusion.findings),
                slower=sum(not finding.is_accepted for finding in conclusion.of("slower")),
                faster=verdicts["faster"],
                failing=len(conclusion.newly_failing),
            )
        return found

    def _shares(self, **labels: str) -> list[str]:
        rows = counted(self._counts["rows"], "row")
        return [
            f"{label}: {self._counts[k]} of {rows}"
            for k, label in labels.items()
            if self._counts[k]
        ]

    def _faults(self) -> list[str]:
        found = ["The unit tests failed"] if self.tests and self.tests.status == "failed" else []
        if lasting := sum(len(each.watch.open) for each in self.watches):
            found.append(counted(lasting, "open regression"))
        return found + self._shares(
            over="Over the limit on allocations", slower="Slower", failing="Newly failing"
        )

    def _doubts(self) -> list[str]:
        found = [*self.damaged, *(each.unfinished for each in self.watches if each.unfinished)]
        found += self._shares(unjudged="Not judged")
        if self._counts["undecided"] > _MOST_UNDECIDED * self._counts["counted"]:
            found += self._shares(undecided="Undecided")
        return found or ([] if self._counts["counted"] else ["No row has a verdict"])

    @property
    def tally(self) -> str:
        findings = self._of(*VERDICTS)
        return f"{counted(len(findings), 'row')}: {_in_words(verdict_counts(findings))}."

    @property
    def outcome(self) -> str:
        if not (tests := self.tests):
            return "⚪ They have not been run on this machine."
        words = f"{_OUTCOMES[tests.status]} on {tests.timestamp[:10]}"
        words += f": {tests.reason}." if tests.reason else "."
        host = provenance.describe_host(tests.host)
        return words if host in self.hosts else f"{words} They ran on {host}."

    @property
    def hosts(self) -> list[str]:
        return distinct(each.host for each in self.comparisons)

    @property
    def remarks(self) -> list[str]:
        trials = (f"A trial: {why}" for each in self.comparisons for why in each.spec.trial)
        found = [*trials, *(caveat for each in self.comparisons for caveat in each.caveats)]
        for each in self.elsewhere:
            found.append(
                f"Not counted, since another host compared it: {', '.join(each.spec.suites)} "
                f"had {_in_words(each.counts)} on {each.comparison.run.timestamp[:10]}"
            )
        if self.watches and (slower := self.without_regressions(self._of("slower"))):
            found.append(
                f"No regression is open in {counted(len(slower), 'slower row')}: a slowdown was "
                "accepted, or it was not there when it was measured again"
            )
        return distinct(found)

    def without_regressions(self, findings: Iterable[Finding]) -> list[Finding]:
        """A regression's size is that across its own commits, and a row should show one size."""
        blamed = {row for each in self.watches for r in each.watch.open for row in r.rows}
        return [each for each in findings if each.entry.name not in blamed]

    def changes(self, verdict: str) -> Table:
        """The largest first."""
        changed = self.without_regressions(self._of(verdict))
        changed.sort(key=lambda finding: finding.ratio, reverse=verdict == "slower")
        several = len({finding.backend for finding in changed}) > 1

        def row(finding: Finding) -> list[Cell]:
            question, speedup = finding.entry.question, 1 / finding.ratio
            name = f"{question.case.id} ({finding.backend})" if several else question.case.id
            return [
                Cell(name, note=caveats.of_finding(finding)),
                Cell.of(finding.entry.threads),
                *(Cell.of(ms, text.number) for ms in _percentiles_ms(finding)),
                Cell(
                    f"{text.ratio(speedup)}×",
                    speedup,
                    note=text.change(finding.ratio),
                    verdict=finding.verdict,
                ),
            ]

        times = (f"{side} {name} ms" for side in self.spec.sides for name in ("p50", "p10"))
        headings: list[Heading | str] = ["Problem", *numeric("Threads", *times, "Speedup")]
        return Table.of(headings, map(row, changed)).first(_MOST_LISTED)


def on_one_host(machines: Iterable[MachineStatus]) -> list[str]:
    return provenance.shared_hosts(
        (machine.profile, view.comparison.run.runs[0])
        for machine in machines
        for view in machine.comparisons
    )


def _in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def _percentiles_ms(finding: Finding) -> list[float]:
    """Each side's p50 and p10, over the batches of the pairs behind the verdict."""
    assert finding.judgement
    pairs, found = finding.judgement.pairs, []
    for row in finding.entry.row.rows:
        samples = [ns / row.calls / 1e6 for pair in pairs for ns in row.rounds[pair].batch_ns]
        p10, _, _, _, p50, *_ = deciles(samples)
        found += [p50, p10]
    return found
