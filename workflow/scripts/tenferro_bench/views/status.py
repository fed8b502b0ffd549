"""What the status page shows: for each machine, its unit tests and its confirmed changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..analysis.findings import Finding
from ..analysis.statistics import deciles
from ..model.comparison import ComparisonSpec
from ..model.reports import Report
from ..model.unit_tests import UnitTests
from ..store.folders import stamp_of
from . import caveats, provenance, text
from .comparison import ComparisonView
from .table import Cell, Table, numeric
from .text import distinct

ABOUT_SPEEDUPS = (
    "Only changes that a paired comparison confirmed are listed. The speedup is the baseline's "
    "time over the candidate's in neighbouring batches, so it need not be the quotient of the two "
    "p50s."
)
_OUTCOMES = {"passed": "✅ Passed", "failed": "❌ Failed", "unavailable": "⚠️ Could not run"}


@dataclass(frozen=True)
class MachineStatus:
    comparisons: Sequence[ComparisonView]
    """Of one pair of sides, under one profile."""
    tests: UnitTests | None
    log: Path

    @property
    def spec(self) -> ComparisonSpec:
        return self.comparisons[0].spec

    def _of(self, *verdicts: str) -> list[Finding]:
        return [f for v in verdicts for each in self.comparisons for f in each.conclusion.of(v)]

    @property
    def tally(self) -> str:
        counts = [len(self._of(each)) for each in ("slower", "faster", "same", "inconclusive")]
        words = (
            f"{counts[0]} slower, {counts[1]} faster. Tested: {sum(counts)}, each a case at one "
            f"thread count. Unresolved: {counts[3]}."
        )
        if untested := len(self._of("failed", "unavailable")):
            words += f" Failed or unavailable, and so not tested: {untested}."
        if changed := len(self._of("changed")):
            words += f" With no verdict, because their benchmark changed: {changed}."
        return words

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
        return distinct(
            [*trials, *(caveat for each in self.comparisons for caveat in each.caveats)]
        )

    @property
    def changes(self) -> Table:
        changed = self._of("slower", "faster")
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
        return Table.of(["Problem", *numeric("Threads", *times, "Speedup")], map(row, changed))


def by_machine(
    comparisons: Sequence[ComparisonView], read_tests: Callable[[Path], UnitTests | None]
) -> list[MachineStatus]:
    found = []
    for profile in sorted({each.spec.profile for each in comparisons}):
        chosen = _latest([each for each in comparisons if each.spec.profile == profile])
        spec = chosen[0].spec
        log = Report("unit-tests", profile, spec.sides[1], trial=Report.at(spec.path).trial).page
        found.append(MachineStatus(chosen, read_tests(log), log))
    return found


def _latest(views: Sequence[ComparisonView]) -> list[ComparisonView]:
    """The newest, with the others of its sides and its host that repeat none of its suites."""

    def setting(view: ComparisonView) -> tuple[Report, str]:
        return replace(Report.at(view.spec.path), name=""), view.comparison.run.runs[0].host.key

    newest, *older = sorted(views, key=lambda v: stamp_of(v.comparison.run_name), reverse=True)
    chosen = [newest]
    for each in older:
        seen = {suite for other in chosen for suite in other.spec.suites}
        if setting(each) == setting(newest) and seen.isdisjoint(each.spec.suites):
            chosen.append(each)
    return sorted(chosen, key=lambda each: each.spec.path)


def _percentiles_ms(finding: Finding) -> list[float]:
    """Each side's p50 and p10, over the batches of the pairs behind the verdict."""
    assert finding.judgement
    pairs, found = finding.judgement.pairs, []
    for row in finding.entry.row.rows:
        samples = [ns / row.calls / 1e6 for pair in pairs for ns in row.rounds[pair].batch_ns]
        p10, _, _, _, p50, *_ = deciles(samples)
        found += [p50, p10]
    return found
