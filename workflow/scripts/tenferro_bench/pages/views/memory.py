"""What a comparison shows of each side's allocations."""

from collections.abc import Callable, Sequence

from ...analysis.findings import Finding
from ...model.comparison import SIDES, Comparison, Span
from ...model.text import NOTHING, distinct
from .frames import Columns
from .table import Table, numeric

_FIGURES = {"allocations": "Allocations", "allocated_bytes": "Bytes", "peak_bytes": "Peak bytes"}


def _column(side: int, figure: int, end: int) -> Callable[[Finding], int | None]:
    def of(finding: Finding) -> int | None:
        return memory.spans[figure][end] if (memory := finding.entry.row.memory[side]) else None

    return of


MEMORY: Columns[Finding] = {
    f"{side}_{name}{ending}": _column(index, figure, end)
    for figure, name in enumerate(_FIGURES)
    for index, side in enumerate(SIDES)
    for end, ending in enumerate(("", "_max"))
}


def table(title: str, findings: Sequence[Finding], name_of: Callable[[Finding], str]) -> Table:
    return Table.of(
        [title, *numeric(*_FIGURES.values())], ([name_of(each), *cells(each)] for each in findings)
    )


def cells(finding: Finding) -> list[str]:
    """Each figure, from the baseline's to the candidate's."""
    sides = (map(_span, each.spans) if each else [NOTHING] * 3 for each in finding.entry.row.memory)
    return [" → ".join(both) for both in zip(*sides, strict=True)]


def _span(span: Span) -> str:
    return "–".join(f"{end:,}" for end in distinct(span))


def uncounted(comparison: Comparison) -> str:
    """Why some Rust workers have no counts. Empty if all have."""
    entries = [
        entry
        for entry in comparison.entries
        if all(side.row.timed for side in entry.sides)
        and any(
            s.run.build and not own for s, own in zip(entry.sides, entry.row.memory, strict=True)
        )
    ]
    if not (comparison.run.counted and entries):
        return ""
    if entries[0].row.bench:
        targets = ", ".join(distinct(entry.question.suite for entry in entries))
        return f"Allocations were not counted in {targets}, which has an allocator of its own"
    return "Allocations were not counted, because the adapter does not use the counting allocator"
