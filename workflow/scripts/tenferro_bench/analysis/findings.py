"""What a comparison found, row by row, and whether that is all well."""

from collections import Counter
from dataclasses import dataclass
from statistics import geometric_mean, median

from ..model.base import ExitStatus
from ..model.comparison import SIDES, Comparison, PairedEntry
from .outcome import listed
from .verdicts import Judgement, judge_all, log_ratios

_VERDICTS = ("slower", "faster", "same", "inconclusive", "failed", "unsupported", "unavailable")


@dataclass(frozen=True)
class Finding:
    entry: PairedEntry
    judgement: Judgement | None

    @property
    def verdict(self) -> str:
        if self.judgement:
            return self.judgement.verdict
        return min({row.status for row in self.entry.row.rows} - {"ok"}, key=_VERDICTS.index)

    @property
    def reason(self) -> str:
        """Names the side."""
        faults = {
            side: f"{row.status}: {row.reason}"
            for side, row in zip(SIDES, self.entry.row.rows, strict=True)
            if row.status != "ok"
        }
        if len(faults) == 2 and len(set(faults.values())) == 1:
            return f"both sides {faults[SIDES[0]]}"
        return "; ".join(f"{side} {fault}" for side, fault in faults.items())

    @property
    def times_ns(self) -> tuple[float, ...]:
        """Each side's time a call, over the pairs behind the verdict."""
        assert self.judgement
        return tuple(
            geometric_mean(median(row.rounds[pair].batch_ns) for pair in self.judgement.pairs)
            / row.calls
            for row in self.entry.row.rows
        )

    @property
    def ratio(self) -> float:
        assert self.judgement
        return self.judgement.ratio


@dataclass(frozen=True)
class Conclusion:
    findings: list[Finding]
    newly_failing: list[Finding]
    """The candidate fails, and neither the baseline nor the list of known failures does."""
    blocked: list[Finding]
    """A side's worker never answered, so these rows say nothing of the candidate."""

    def of(self, verdict: str) -> list[Finding]:
        """The largest change first."""
        found = [finding for finding in self.findings if finding.verdict == verdict]
        if verdict in ("slower", "faster"):
            found.sort(key=lambda finding: finding.ratio, reverse=verdict == "slower")
        return found

    @property
    def tested(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.judgement]

    def tally(self) -> str:
        counts = Counter(finding.verdict for finding in self.findings)
        shown = [v for v in _VERDICTS if counts[v] or v in ("slower", "faster")]
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in shown)

    def status(self, *, strict: bool = False) -> ExitStatus:
        if self.of("slower") or self.newly_failing or (strict and self.of("inconclusive")):
            return ExitStatus.NEGATIVE
        if self.tested and not self.blocked:
            return ExitStatus.WELL
        # This host could not have a side, which says nothing of either side's code.
        untimed = self.blocked or self.findings
        if any(finding.verdict == "unavailable" for finding in untimed):
            return ExitStatus.UNFINISHED
        return ExitStatus.NEGATIVE


def conclude(comparison: Comparison) -> Conclusion:
    # Two cases may be one row, which is then one test.
    rows = {entry.row.asked: entry.row for entry in comparison.entries}
    judged = judge_all([log_ratios(row) for row in rows.values()], comparison.run.rule)
    by_row = dict(zip(rows, judged, strict=True))
    conclusion = Conclusion([], [], [])
    for entry in comparison.entries:
        conclusion.findings.append(finding := Finding(entry, by_row[entry.row.asked]))
        baseline, candidate = entry.sides
        if candidate.row.status == "failed" != baseline.row.status:
            if not listed(candidate, comparison.outline.known_failures):
                conclusion.newly_failing.append(finding)
        elif not (baseline.run.worker and candidate.run.worker):
            conclusion.blocked.append(finding)
    return conclusion
