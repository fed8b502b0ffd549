"""What a reader must know before trusting a comparison. Every form of its result shows these."""

from collections.abc import Iterator, Sequence

from ..analysis.findings import Finding
from ..model.comparison import Comparison, PairedEntry
from . import conditions, gate, memory
from .text import change, distinct, duration

_SOURCES = {
    "candidate": "The source of {} differs between the sides, so the candidate's ran on both",
    "changed": "The benchmark changed in {}, and the candidate's does not compile on the baseline. "
    "Each side ran its own, so those rows have no verdict and fail no gate",
}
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
    return [*found, *conditions.remarks(comparison.sides), *comparison.spec.notes]


def _of_benches(entries: Sequence[PairedEntry]) -> Iterator[str]:
    for source, words in _SOURCES.items():
        rows = (entry for entry in entries if entry.row.bench and entry.row.bench.source == source)
        if targets := distinct(entry.question.suite for entry in rows):
            yield words.format(", ".join(targets))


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
    return "; ".join(filter(None, [_about_its_time(finding), gate.remark(finding)]))


def _about_its_time(finding: Finding) -> str:
    if finding.verdict == "changed":
        return "the benchmark changed, so each side ran its own"
    if firsts := finding.first_calls_ns:
        before, after = map(duration, firsts)
        return (
            f"only on repeated inputs: a first call took {before} and now takes {after}, "
            "so check that it caches a plan and not the answer"
        )
    if finding.judgement and finding.judgement.by_mean and finding.verdict != "same":
        typical = change(finding.typical_ratio)
        if finding.verdict == "inconclusive":
            return f"a rare cost is not ruled out: the typical call changed by {typical}"
        return f"in the tail: these are mean times, and the typical call changed by {typical}"
    return ""


def _unshuffled(entries: Sequence[PairedEntry]) -> bool:
    """Whether a build of ours ran in one link order throughout."""
    return any(
        side.run.build and side.row.status == "ok" and seed is None
        for entry in entries
        for seeds in entry.row.layouts[:1]
        for side, seed in zip(entry.sides, seeds, strict=True)
    )
