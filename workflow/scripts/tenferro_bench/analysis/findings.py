"""What a comparison found, row by row, and whether that is all well."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from ..model.base import ExitStatus
from ..model.comparison import NO_SUCH_ID, SIDES, Comparison, Memory, PairedEntry, Rule
from ..model.gate import AcceptedSlowdown, Gate
from ..model.run import Round
from .outcome import listed
from .statistics import summarise_row
from .verdicts import Judgement, judge_all, samples_of

VERDICTS = (
    "slower",
    "faster",
    "same",
    "inconclusive",
    "changed",
    "added",
    "removed",
    "failed",
    "unsupported",
    "unavailable",
)
UNCONFIRMED = "time ran out before its slowdown was confirmed"
_FAR_FASTER = 0.2


@dataclass(frozen=True)
class Finding:
    entry: PairedEntry
    judgement: Judgement | None
    gate: Gate
    rule: Rule

    @property
    def verdict(self) -> str:
        bench, statuses = self.entry.row.bench, {row.status for row in self.entry.row.rows} - {"ok"}
        if self.judgement:
            # Two different benchmarks cannot clear the code that they call. A slowdown is still
            # one of what its users write.
            counts = self.judgement.verdict == "slower" and self.rule.edition > 1
            return "changed" if self.bench_changed and not counts else self.judgement.verdict
        if bench and bench.presence != "both" and statuses == {"unsupported"} and self._is_absent():
            return bench.presence
        return min(statuses, key=VERDICTS.index)

    @property
    def bench_changed(self) -> bool:
        return bool(self.entry.row.bench and self.entry.row.bench.source == "changed")

    def _is_absent(self) -> bool:
        return any(row.reason == NO_SUCH_ID for row in self.entry.row.rows)

    @property
    def reason(self) -> str:
        """Why the row has no time, and on which side."""
        if self.verdict in ("added", "removed"):
            return ""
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
        """Each side's time per call, over the pairs behind the verdict."""
        assert self.judgement
        if not self.judgement.by_mean:
            return self.typical_ns
        return self._of_sides(lambda each, _: median(b.call_ns for b in each.long_batches))

    @property
    def typical_ns(self) -> tuple[float, ...]:
        """Each side's time per call in the short batches, even if the long ones decided."""
        return self._of_sides(lambda each, calls: median(each.batch_ns) / calls)

    def _of_sides(self, time_ns: Callable[[Round, int], float]) -> tuple[float, ...]:
        assert self.judgement
        return tuple(
            geometric_mean(time_ns(row.rounds[pair], row.calls) for pair in self.judgement.pairs)
            for row in self.entry.row.rows
        )

    @property
    def typical_ratio(self) -> float:
        assert self.judgement
        if not self.judgement.by_mean:
            return self.ratio
        logs = samples_of(self.entry.row).typical
        return math.exp(fmean(logs[pair] for pair in self.judgement.pairs))

    @property
    def first_calls_ns(self) -> tuple[float, ...] | None:
        """Each side's first call on new inputs, if only the candidate's later calls are quick."""
        if self.verdict != "faster" or self.ratio > _FAR_FASTER:
            return None
        firsts = [
            [each.first_ns for each in row.rounds if each.first_ns] for row in self.entry.row.rows
        ]
        if not all(firsts):
            return None
        before, after = (float(median(each)) for each in firsts)
        # A first call has costs of its own, so it may save as much and still be far from halved.
        saved_ns = self.typical_ns[0] - self.typical_ns[1]
        return (before, after) if before - after < min(before, saved_ns) / 2 else None

    @property
    def judged_by(self) -> str:
        if not self.judgement:
            return ""
        return "mean" if self.judgement.by_mean else "median"

    @property
    def reference_ns(self) -> float | None:
        summary = self.entry.reference and summarise_row(self.entry.reference.row)
        return summary.median_ns if summary else None

    def per_second(self, side: int) -> float | None:
        """In the unit of the throughput that a bench declares."""
        declared = self.entry.row.rows[side].throughput
        return declared.amount / self.times_ns[side] * 1e9 if declared and self.judgement else None

    @property
    def throughput_unit(self) -> str:
        declared = self.entry.row.rows[1].throughput
        return declared.unit if declared else ""

    @property
    def backend(self) -> str:
        return " → ".join(dict.fromkeys(self.entry.question.backends))

    @property
    def ratio(self) -> float:
        assert self.judgement
        return self.judgement.ratio

    @property
    def acceptance(self) -> AcceptedSlowdown | None:
        """What the project has declared of this slowdown, whether or not it keeps to the bound."""
        slower = self.verdict == "slower"
        return self.gate.acceptance(self.entry.question.case) if slower else None

    @property
    def is_accepted(self) -> bool:
        return bool(self.acceptance and self.ratio <= 1 + self.acceptance.up_to / 100)

    @property
    def memory(self) -> tuple[Memory, Memory] | None:
        """If both sides were counted, and ran the same benchmark."""
        before, after = self.entry.row.memory
        return (before, after) if before and after and not self.bench_changed else None

    @property
    def memory_changed(self) -> bool:
        """Whether any figure's two ranges are apart."""
        apart = self.memory and any(map(_rise, *(each.spans for each in self.memory)))
        return bool(apart or self.allocates_too_often)

    @property
    def more_allocations(self) -> float:
        """The fewest allocations per call that the candidate adds. Negative if it makes fewer."""
        return _rise(*(each.mean_count or each.count for each in self.memory)) if self.memory else 0

    @property
    def allocation_limit(self) -> int | None:
        return self.gate.allocation_limit(self.entry.question.case)

    @property
    def allocates_too_often(self) -> bool:
        return self.allocation_limit is not None and self.more_allocations > self.allocation_limit

    @property
    def fails_the_gate(self) -> bool:
        return (self.verdict == "slower" and not self.is_accepted) or self.allocates_too_often

    @property
    def is_unfinished(self) -> bool:
        """Whether it lacks a verdict that the same command may yet give, and may well be slower.

        Time ran out while its whole interval was beyond what passes, or this host could not run it.
        """
        if not (found := self.judgement):
            return self.verdict == "unavailable"
        accepted = self.gate.acceptance(self.entry.question.case)
        passing = max(
            self.entry.row.threshold or self.rule.least_change,
            accepted.up_to / 100 if accepted else 0,
        )
        return found.open and found.interval[0] > 1 + passing


def verdict_counts(findings: Iterable[Finding]) -> dict[str, int]:
    """In the order of VERDICTS. Only `slower` and `faster` are listed with a count of zero."""
    counts = Counter(finding.verdict for finding in findings)
    return {v: counts[v] for v in VERDICTS if counts[v] or v in ("slower", "faster")}


def _rise(before: tuple[float, float], after: tuple[float, float]) -> float:
    """The signed gap from one range to the other. Zero if they overlap."""
    return max(0, after[0] - before[1]) - max(0, before[0] - after[1])


@dataclass(frozen=True)
class Conclusion:
    findings: list[Finding]
    newly_failing: list[Finding]
    """The candidate fails, the baseline does not, and the failure is not a known one."""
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
        counts = verdict_counts(self.findings)
        parts = {verdict: f"{count} {verdict}" for verdict, count in counts.items()}
        if accepted := sum(finding.is_accepted for finding in self.findings):
            parts["slower"] += f" ({accepted} accepted)"
        words = ", ".join(parts.values())
        if over := sum(finding.allocates_too_often for finding in self.findings):
            words += f"; {over} over the limit on allocations"
        return words

    @property
    def changed_in_memory(self) -> list[Finding]:
        """Those over their limit first, and then the largest changes in the count."""
        found = (finding for finding in self.findings if finding.memory_changed)
        return sorted(
            found, key=lambda f: (f.allocates_too_often, abs(f.more_allocations)), reverse=True
        )

    @property
    def unchecked(self) -> list[Finding]:
        """Those that have a limit on allocations, and were not counted."""
        limited = (each for each in self.tested if each.allocation_limit is not None)
        return [each for each in limited if not each.memory and not each.bench_changed]

    @property
    def unfinished(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_unfinished]

    @property
    def not_judged(self) -> list[Finding]:
        """The rows that keep it from passing, though they are not known to be slower."""
        return [*self.blocked, *(each for each in self.unfinished if each not in self.blocked)]

    def status(self, *, strict: bool = False) -> ExitStatus:
        """The one place that says whether a comparison passes. Missing evidence never does."""
        failing = self.newly_failing or any(finding.fails_the_gate for finding in self.findings)
        if failing or (strict and (self.of("inconclusive") or self.unchecked)):
            return ExitStatus.NEGATIVE
        if self.unfinished:
            return ExitStatus.UNFINISHED
        return ExitStatus.OK if self.tested and not self.blocked else ExitStatus.NEGATIVE

    @property
    def could_not_run(self) -> bool:
        """Whether this host gave it no times to go on, which says nothing about either side."""
        untimed = self.blocked or ([] if self.tested else self.findings)
        return not self.newly_failing and any(each.verdict == "unavailable" for each in untimed)


def conclude(comparison: Comparison) -> Conclusion:
    # Two cases may be one row, which is then one test.
    rows = {entry.row.asked: entry.row for entry in comparison.entries}
    judged = judge_all([samples_of(row) for row in rows.values()], comparison.run.rule)
    by_row = dict(zip(rows, judged, strict=True))
    conclusion = Conclusion([], [], [])
    findings: dict[object, Finding] = {}
    for place, entry in enumerate(comparison.entries):
        new = Finding(entry, by_row[entry.row.asked], comparison.spec.gate, comparison.run.rule)
        # Where a file's owner is unclear, an id was timed both ways, and the worse counts.
        key = entry.name if entry.row.bench else place
        findings[key] = max(findings.get(key, new), new, key=_badness)
    for finding in findings.values():
        conclusion.findings.append(finding)
        entry = finding.entry
        baseline, candidate = entry.sides
        if candidate.row.status == "failed" and baseline.row.status != "failed":
            if not listed(candidate, comparison.spec.known_failures):
                conclusion.newly_failing.append(finding)
        elif finding.reason and not (baseline.run.worker and candidate.run.worker):
            # One broken target must not fail every comparison of the others.
            if entry.row.bench and baseline.row.status == candidate.row.status == "failed":
                continue
            conclusion.blocked.append(finding)
    return conclusion


def _badness(finding: Finding) -> tuple[bool, bool, bool, float]:
    timed = finding.judgement is not None
    return (
        finding.fails_the_gate,
        not timed,
        finding.verdict != "faster",
        finding.ratio if timed else 0,
    )
