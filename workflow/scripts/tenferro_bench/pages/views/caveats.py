"""What a reader must know before trusting a comparison. Every form of its result shows these."""

import re
from collections.abc import Iterator, Sequence

from ...analysis.findings import UNCONFIRMED, Finding
from ...analysis.statistics import two_speeds
from ...model.comparison import SIDES, Comparison, PairedEntry
from ...model.text import change, distinct, duration, some
from . import conditions, gate, memory

_SOURCES = {
    "candidate": "The source of {} differs between the sides, so the candidate's ran on both",
    "baseline": "In {}, some ids ran the baseline's bench on both sides, since only it serves both",
    "changed": "The benchmark changed in {}, and neither version serves both sides. Each side ran "
    "its own, so a row that is `changed` has no verdict",
}
_MOST_NAMED = 3
OUT_OF_TIME = "Confirming ran out of time. The same command goes on from there"
UNCHECKED = (
    "These outputs are not checked against a reference. The benchmarks are the repository's own, "
    "so a change that computes a wrong answer can show as faster"
)
UNSHUFFLED = (
    "Warning: link orders were not shuffled. That needs an optimised build linked by LLD. Where "
    "the linker happened to put the code can pass for a change, so the stated false-alarm rate "
    "does not hold"
)


def of_comparison(comparison: Comparison) -> list[str]:
    entries = comparison.entries
    found = [UNCHECKED, *_of_benches(entries)] if entries[0].row.bench else []
    if _unshuffled(entries):
        found.append(UNSHUFFLED)
    if comparison.run.out_of_time:
        found.append(OUT_OF_TIME)
    found += filter(None, [memory.uncounted(comparison)])
    return [
        *found,
        *conditions.remarks(comparison.rows),
        *comparison.run.notes,
        *comparison.spec.notes,
    ]


def _of_benches(entries: Sequence[PairedEntry]) -> Iterator[str]:
    timed = [entry for entry in entries if all(row.timed for row in entry.row.rows)]
    for source, words in _SOURCES.items():
        rows = (each for each in timed if each.row.bench and each.row.bench.source == source)
        if targets := distinct(entry.question.suite for entry in rows):
            yield words.format(", ".join(targets))
    changes = [entry.row.bench for entry in entries if entry.row.bench]
    for error in distinct(each.error for each in changes if each.error):
        headline = " ".join(re.split(r"\n +\|", error)[0].split())  # Without the quoted source.
        yield f"The candidate's bench does not work on the baseline: {headline}"
    if files := distinct(file for each in changes for file in each.unclear):
        yield (
            "These files differ, and may be inputs or the library's own data: "
            f"{some(files, _MOST_NAMED)}. Each id was timed with each side's own and with one "
            "version for both, and the worse counts"
        )


def state_seen(comparison: Comparison) -> list[str]:
    """How long a bench ran to show its state. Nothing for a suite."""
    if not (seconds := comparison.run.looked_s):
        return []
    return [
        f"Each id first ran for {seconds:g} s on each side, and was timed in the steady state "
        "that it reached"
    ]


def rarest_seen(comparison: Comparison) -> str:
    """How rare a cost it could have seen."""
    sides = (entry.sides[1].row for entry in comparison.entries)
    looks = distinct(row.task.timing.tail_ns for row in sides if row.timed)
    if None in looks or not looks:
        return "A cost that comes less often than once a batch may have been missed"
    shortest = min(filter(None, looks)) / 1e6
    return f"A cost was looked for if it comes at least once in {shortest:g} ms of calls"


def of_finding(finding: Finding) -> str:
    """Empty for most rows."""
    return "; ".join(
        filter(None, [*_about_its_bench(finding), _about_its_time(finding), gate.remark(finding)])
    )


def _about_its_bench(finding: Finding) -> Iterator[str]:
    if finding.is_unfinished and finding.judgement:
        yield UNCONFIRMED
    if not (finding.judgement and (bench := finding.entry.row.bench)):
        return
    if finding.bench_changed:
        yield "the benchmark changed, so each side ran its own"
    if bench.unclear:
        yield f"{some(bench.unclear, _MOST_NAMED)} changed too"
    if finding.entry.row.alone:
        yield "it failed beside the other side, so each ran alone"
    if window := max(each.window for each in bench.steady):
        yield f"its calls vary, so these are means over {window:,} calls"


def _about_its_time(finding: Finding) -> str:
    if firsts := finding.first_calls_ns:
        before, after = map(duration, firsts)
        return (
            f"only on repeated inputs: a first call took {before} and now takes {after}, "
            "so check that it caches a plan and not the answer"
        )
    if not (judgement := finding.judgement) or finding.verdict == "same":
        return ""
    speeds = zip(SIDES, map(two_speeds, finding.entry.row.rows), strict=True)
    if two := [f"the {side} takes {' or '.join(map(duration, ns))}" for side, ns in speeds if ns]:
        return f"it has two speeds: {', and '.join(two)}"
    if not judgement.by_mean:
        return ""
    typical = f"the typical call changed by {change(finding.typical_ratio)}"
    if finding.verdict == "inconclusive":
        return f"a rare cost is not ruled out: {typical}"
    return f"{'in the tail: ' if judgement.in_the_tail else ''}these are mean times, and {typical}"


def _unshuffled(entries: Sequence[PairedEntry]) -> bool:
    """Whether a build of ours ran in one link order throughout."""
    return any(
        side.run.build and side.row.status == "ok" and seed is None
        for entry in entries
        for seeds in entry.row.layouts[:1]
        for side, seed in zip(entry.sides, seeds, strict=True)
    )
