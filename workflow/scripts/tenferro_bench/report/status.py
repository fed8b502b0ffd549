"""The status page: for each machine, its unit tests and its confirmed changes of speed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from ..analysis.findings import Conclusion, Finding, conclude
from ..analysis.statistics import deciles
from ..model.comparison import Comparison
from ..model.reports import Report
from ..model.unit_tests import UnitTests
from ..store.folders import stamp_of
from ..store.unit_tests import read_unit_tests
from . import caveats, comparison_rows, provenance, text
from .templating import Markup, distinct, fill

_COLOURS = {"slower": "red", "faster": "green"}
_OUTCOMES = {"passed": "✅ Passed", "failed": "❌ Failed", "unavailable": "⚠️ Could not run"}


@dataclass(frozen=True)
class MachineStatus:
    comparisons: Sequence[Comparison]
    """Of one pair of sides, under one profile."""
    tests: UnitTests | None
    log: Path

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        return list(map(conclude, self.comparisons))

    def of(self, *verdicts: str) -> list[Finding]:
        return [f for verdict in verdicts for each in self.conclusions for f in each.of(verdict)]

    @property
    def tally(self) -> str:
        counts = [len(self.of(verdict)) for verdict in ("slower", "faster", "same", "inconclusive")]
        untested = len(self.of("failed", "unavailable"))
        return (
            f"{counts[0]} slower, {counts[1]} faster. Tested: {sum(counts)}, each a case at one "
            f"thread count. Unresolved: {counts[3]}."
        ) + f" Failed or unavailable, and so not tested: {untested}." * bool(untested)

    @property
    def outcome(self) -> str:
        if not (tests := self.tests):
            return "⚪ They have not been run on this machine."
        host = provenance.describe_host(tests.host)
        words = f"{_OUTCOMES[tests.status]} on {tests.timestamp[:10]}"
        words += f": {tests.reason}." if tests.reason else "."
        return words + f" They ran on {host}." * (host not in self.hosts)

    @property
    def hosts(self) -> list[str]:
        runs = (each.run.runs[0] for each in self.comparisons)
        return distinct(provenance.describe_host(run.host) for run in runs)

    @property
    def remarks(self) -> list[str]:
        trials = (f"A trial: {why}" for each in self.comparisons for why in each.spec.trial)
        found = (caveat for each in self.comparisons for caveat in caveats.of_comparison(each))
        return distinct([*trials, *found])


def by_machine(comparisons: Sequence[Comparison]) -> list[MachineStatus]:
    profiles = sorted({each.spec.profile for each in comparisons})
    return [_latest([c for c in comparisons if c.spec.profile == name]) for name in profiles]


def _latest(comparisons: list[Comparison]) -> MachineStatus:
    """The newest, with the others of its sides and its host that repeat none of its suites."""
    newest, *older = sorted(comparisons, key=lambda each: stamp_of(each.run_name), reverse=True)
    chosen, report = [newest], Report.at(newest.spec.path)
    for each in older:
        seen = {suite for other in chosen for suite in other.spec.suites}
        same_host = each.run.runs[0].host.key == newest.run.runs[0].host.key
        beside = replace(Report.at(each.spec.path), name=report.name) == report
        if beside and same_host and seen.isdisjoint(each.spec.suites):
            chosen.append(each)
    log = Report("unit-tests", report.profile, newest.spec.sides[1], trial=report.trial).page
    return MachineStatus(sorted(chosen, key=lambda c: c.spec.path), read_unit_tests(log), log)


def render(machines: Sequence[MachineStatus], page: Path, base_url: str | None) -> str:
    """A wiki is a repository of its own, so there the links start from `base_url`."""

    def link(path: Path | str) -> Markup:
        if base_url:
            return Markup(quote(f"{base_url.rstrip('/')}/{path}", safe=":/%"))
        return Markup(quote(provenance.link(str(path), page.as_posix())))

    filters: dict[str, Callable[..., object]] = {
        "link": link,
        "caveat": caveats.of_finding,
        "percentiles": percentiles_ms,
        "number": text.number,
        "speedup": _speedup,
        "backend": comparison_rows.backend_of,
    }
    return fill("status.md.j2", filters, machines=machines)


def percentiles_ms(finding: Finding) -> list[float]:
    """Each side's p50 and p10, over the batches of the pairs behind the verdict."""
    assert finding.judgement
    pairs, found = finding.judgement.pairs, []
    for row in finding.entry.row.rows:
        samples = [ns / row.calls / 1e6 for pair in pairs for ns in row.rounds[pair].batch_ns]
        p10, _, _, _, p50, *_ = deciles(samples)
        found += [p50, p10]
    return found


def _speedup(finding: Finding) -> Markup:
    """GitHub strips colours from HTML, and keeps them in mathematics."""
    colour, value = _COLOURS[finding.verdict], text.ratio(1 / finding.ratio)
    return Markup(rf"$${{\color{{{colour}}}{value}\times}}$$ {finding.verdict}")
