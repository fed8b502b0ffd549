"""What a comparison's report shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from ...analysis.findings import Conclusion, Finding, conclude, verdict_counts
from ...model import text
from ...model.comparison import SIDES, Comparison, ComparisonSpec
from ...model.manifest import Entry
from ...model.text import NOTHING, counted, distinct, percent
from ...store import manifests
from ...store.comparisons import comparison_of
from . import caveats, conditions, gate, memory, provenance
from .explanation import ExplanationView
from .frames import OF_A_BENCH, VERDICT, as_reported, frame_of
from .lines import shape_of
from .table import Cell, Heading, Table, numeric
from .verdicts import JudgedRow, judged_row

_OF_SUITES = "Each side's outputs were checked against NumPy."
_OF_BENCHES = (
    "Each bench was built with its repository's own profile, and has criterion's clock. It could "
    "use all the usable CPUs, and chose its own threads."
)


@dataclass(frozen=True)
class ComparisonView:
    comparison: Comparison

    about_memory = (
        "Each figure goes from the baseline's to the candidate's, and is a range if it varied "
        "between calls."
    )
    about_crates = "The two lock files differ in these crates:"

    @classmethod
    def read(cls, manifest: Path) -> Self:
        return cls(comparison_of(manifests.read_comparison_manifest(manifest)))

    @property
    def spec(self) -> ComparisonSpec:
        return self.comparison.spec

    @cached_property
    def conclusion(self) -> Conclusion:
        return conclude(self.comparison)

    @cached_property
    def caveats(self) -> list[str]:
        return caveats.of_comparison(self.comparison)

    @property
    def warnings(self) -> list[str]:
        """The caveats that say more than what the host is."""
        return [each for each in self.caveats if not each.startswith(conditions.SETTINGS)]

    @property
    def gate(self) -> list[str]:
        return list(gate.sentences(self.spec.gate, self.conclusion))

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each finding, with the columns of the CSV."""
        brief = (caveats.UNCHECKED, caveats.UNSHUFFLED, caveats.OUT_OF_TIME)
        shared = [each.partition(".")[0] for each in brief if each in self.caveats]

        def warnings(finding: Finding) -> str:
            of_host = conditions.of_the_host(*(side.run for side in finding.entry.sides))
            return "; ".join(filter(None, [*of_host, *shared, caveats.of_finding(finding)]))

        frame = as_reported(frame_of(VERDICT, self.conclusion.findings), self.spec)
        frame = frame.assign(caveats=list(map(warnings, self.conclusion.findings)))
        return frame.join(
            frame_of({**OF_A_BENCH, **memory.MEMORY, **gate.GATE}, self.conclusion.findings)
        )

    @property
    def _of_benches(self) -> bool:
        return self.comparison.entries[0].row.bench is not None

    @cached_property
    def _several_backends(self) -> bool:
        return len({finding.backend for finding in self.conclusion.findings}) > 1

    @cached_property
    def _has_issues(self) -> bool:
        return any(question.case.issues for question in self.spec.questions)

    def name_of(self, finding: Finding) -> str:
        if self._of_benches:
            several = len(self.spec.suites) > 1
            return finding.entry.describe() if several else finding.entry.question.case.id
        question = finding.entry.question
        backend = finding.backend if self._several_backends else ""
        return ", ".join(filter(None, [question.case.id, backend, f"t{question.threads}"]))

    @cached_property
    def verdicts(self) -> list[JudgedRow]:
        """What may need mending comes first."""
        return sorted(map(judged_row, self.conclusion.findings), key=lambda each: each.rank)

    @property
    def counts(self) -> dict[str, int]:
        return verdict_counts(self.conclusion.findings)

    @property
    def extent(self) -> str:
        tested = [finding.entry.question for finding in self.conclusion.tested]
        cases = counted(len({(question.suite, question.case.id) for question in tested}), "case")
        if self._of_benches:
            return f"Tested: {cases} of {', '.join(self.spec.suites)}."
        threads = counted(distinct(question.threads for question in self.spec.questions), "thread")
        rows = counted(len(tested), "row")
        return f"Tested: {cases} of {', '.join(self.spec.suites)} at {threads}, in {rows}."

    @property
    def not_compared(self) -> dict[str, list[Finding]]:
        """By title, the rows with no time that decide the exit status."""
        found = {
            "Newly failing": self.conclusion.newly_failing,
            "Not compared, because a side did not start": self.conclusion.blocked,
            "Not compared, because this host could not run them": [
                each
                for each in self.conclusion.unfinished
                if each.reason and each not in self.conclusion.blocked
            ],
        }
        return {title: findings for title, findings in found.items() if findings}

    @property
    def added_and_removed(self) -> dict[str, list[Finding]]:
        """By title, a bench's ids that only one side's own source has."""
        found: dict[str, list[Finding]] = {}
        for finding in self.conclusion.findings:
            if (bench := finding.entry.row.bench) and bench.presence != "both":
                found.setdefault(f"Ids that were {bench.presence}", []).append(finding)
        return found

    def changes(self, most: int = 10) -> list[Table]:
        """The largest of each verdict but `same`, and of the changes in memory."""

        def row(finding: Finding) -> list[Cell | str]:
            name = Cell(self.name_of(finding), note=caveats.of_finding(finding))
            times = map(text.duration, finding.times_ns)
            return [name, *times, text.change(finding.ratio), interval_of(finding)]

        tables, figures = [], numeric("Baseline", "Candidate", "Change", "95% interval")
        for verdict in ("slower", "faster", "inconclusive", "changed"):
            if found := self.conclusion.of(verdict):
                table = Table.of([verdict.capitalize(), *figures], map(row, found))
                tables.append(
                    table.first(most if verdict in ("slower", "faster") else min(most, 5))
                )
        return [*tables, changed.first(most)] if (changed := self.changes_in_memory) else tables

    @property
    def changes_in_memory(self) -> Table | None:
        changed = self.conclusion.changed_in_memory
        return memory.table("Memory per call", changed, self._with_limit) if changed else None

    def _with_limit(self, finding: Finding) -> str:
        return self.name_of(finding) + (" (over the limit)" if finding.allocates_too_often else "")

    @property
    def memory(self) -> Table | None:
        """Every row that was counted."""
        counted = [each for each in self.conclusion.findings if any(each.entry.row.memory)]
        return memory.table("Case", counted, self._with_limit) if counted else None

    @cached_property
    def explanations(self) -> list[ExplanationView]:
        by_row = {each.entry.question.asked: each for each in reversed(self.conclusion.findings)}
        found = ((by_row[each.asked], each) for each in self.comparison.explanations)
        return [ExplanationView(finding, each, self.name_of(finding)) for finding, each in found]

    def _entries(self, side: str) -> list[Entry]:
        return [entry.sides[SIDES.index(side)] for entry in self.comparison.entries]

    @property
    def host(self) -> str:
        return provenance.describe_host(self.comparison.run.runs[0].host)

    @property
    def facts(self) -> list[str]:
        described = {side: provenance.describe_backends(self._entries(side)) for side in SIDES}
        sides = [f"{side.capitalize()}, as {'; '.join(own)}" for side, own in described.items()]
        looks = [caveats.rarest_seen(self.comparison), *caveats.state_seen(self.comparison)]
        scope = provenance.describe_scope(self.spec.covered, self.comparison.sides)
        return [*self.gate, *sides, f"On: {self.host}", *scope, *looks]

    @property
    def references(self) -> list[str]:
        entries = [entry.reference for entry in self.comparison.entries if entry.reference]
        return [f"Reference, as {each}" for each in provenance.describe_backends(entries)]

    @property
    def tables(self) -> dict[str, Table]:
        """Every row, by suite."""
        groups = text.grouped(self.conclusion.findings, lambda each: each.entry.question.suite)
        return {suite: self._table(own) for suite, own in groups.items()}

    def _table(self, findings: Sequence[Finding]) -> Table:
        rows = list(map(_bench_cells if self._of_benches else self._cells, findings))
        if self._of_benches and not any(finding.throughput_unit for finding in findings):
            rows = [{k: cell for k, cell in row.items() if "throughput" not in k} for row in rows]
        words = {"suite", "group", "operation", "shape", "case", "backend", "verdict", "issues"}
        headings = (Heading(name, numeric=name not in words) for name in rows[0])
        return Table.of(headings, ([cell or NOTHING for cell in row.values()] for row in rows))

    def _cells(self, finding: Finding) -> dict[str, str | None]:
        question, found, reference = finding.entry.question, finding.judgement, self.spec.reference
        before, after = finding.times_ns if found else (None, None)
        theirs, beside = finding.reference_ns, finding.entry.reference
        alike = beside and beside.row.task.allocates == finding.entry.sides[1].row.task.allocates
        cells = {
            "T": str(question.threads),
            "suite": question.suite,
            "group": question.case.labels.group or question.case.section,
            "operation": question.case.labels.operation,
            "shape": shape_of(finding.entry.sides[1]),
            "baseline µs": _microseconds(before),
            "candidate µs": _microseconds(after),
        }
        if reference:
            cells[f"{reference} µs"] = _microseconds(theirs) or (
                beside.row.status if beside else None
            )
        cells |= _change_cells(finding)
        if reference:
            ratio = text.ratio(after / theirs) if after and theirs and alike else None
            cells[f"candidate/{reference}"] = ratio
        cells |= {"verdict": _verdict(finding), "case": question.case.id}
        if self._has_issues:
            cells["issues"] = ", ".join(map(str, question.case.issues))
        return cells | {"backend": finding.backend} if self._several_backends else cells

    @property
    def method(self) -> list[str]:
        rule = self.comparison.run.rule
        sentences = [
            "Both workers ran on the same CPUs and took turns, batch by batch, with the idle one "
            f"stopped. {_OF_BENCHES if self._of_benches else _OF_SUITES}",
            f"Every row was screened in {rule.screen_pairs} pairs of processes. A suspect got up "
            f"to {rule.looks[-1]} fresh pairs, and only those could show a change.",
        ]
        if self.comparison.run.format > 1:
            sentences.append(
                "Each row also ran in long batches, which hold a cost that comes seldom. Where "
                "those disagreed with the short ones, they decided the row, by its mean time."
            )
        sentences.append(
            "A ratio comes from neighbouring batches, and has a 95% interval. The two times are "
            "each side's own, so their quotient may differ from it."
        )
        sentences.append("A change is in the candidate's time, so +10% is slower.")
        if self.spec.reference:
            sentences.append(
                "The reference ran in a job of its own. Its ratios are unpaired, and carry no "
                "verdict."
            )
        return sentences

    @property
    def measured(self) -> str:
        run = self.comparison.run
        return f"Measured at {run.timestamp}, in {run.seconds:.0f} s."

    @property
    def meanings(self) -> Table:
        rule = self.comparison.run.rule
        declared = ", or the gate's threshold" if self.spec.gate.thresholds else ""
        below = declared if rule.edition == 1 else declared.replace("or the", "or below the")
        declared = declared if rule.edition == 1 or not declared else f"{declared} for a slowdown"
        changed = (
            f"Confirmed, and beyond {percent(rule.least_change)}{declared}. At most "
            f"{percent(rule.false_alarms)} of comparisons of unchanged code should have any "
            "false “slower”, and likewise “faster”."
        )
        rows = [
            ["slower, faster", changed],
            ["same", f"The interval lies inside ±{percent(rule.same_within)}{below}."],
            ["inconclusive", "Neither. The interval says what is ruled out."],
        ]
        if self._of_benches:
            rows.append(
                [
                    "changed",
                    "The two sides ran different benchmarks, so there is no verdict.",
                ]
            )
            rows.append(["added, removed", "Only one side has this id."])
        return Table.of(["Verdict", "Means"], rows)

    @property
    def builds(self) -> list[str]:
        found = []
        for side in SIDES:
            described = (provenance.describe_build(entry.run) for entry in self._entries(side))
            if own := distinct(filter(None, described)):
                found.append(f"{side.capitalize()}: {'; '.join(own)}")
        if len(found) == len(SIDES) and not self.comparison.run.crates:
            found.append("The two lock files name the same versions.")
        return found

    @property
    def crates(self) -> Table:
        """Those whose locked versions differ."""
        changed = self.comparison.run.crates.items()
        rows = ([name, *(each or NOTHING for each in versions)] for name, versions in changed)
        return Table.of(["Crate", "Baseline", "Candidate"], rows)


def _bench_cells(finding: Finding) -> dict[str, str | None]:
    times = map(text.duration, finding.times_ns) if finding.judgement else (None, None)
    rates = (finding.per_second(side) for side in (0, 1))
    unit = finding.throughput_unit
    return {
        "case": finding.entry.question.case.id,
        **dict(zip(SIDES, times, strict=True)),
        **_change_cells(finding),
        **{
            f"{side}'s throughput": text.rate(rate, unit) if rate and unit else None
            for side, rate in zip(SIDES, rates, strict=True)
        },
        "verdict": _verdict(finding),
    }


def _verdict(finding: Finding) -> str:
    return finding.reason or ", ".join(filter(None, [finding.verdict, caveats.of_finding(finding)]))


def _change_cells(finding: Finding) -> dict[str, str | None]:
    found = finding.judgement
    return {
        "change": text.change(found.ratio) if found else None,
        "95% interval": interval_of(finding) if found else None,
    }


def interval_of(finding: Finding) -> str:
    assert finding.judgement
    return text.change_range(finding.judgement.interval)


def _microseconds(ns: float | None) -> str | None:
    return text.number(ns / 1e3) if ns else None
