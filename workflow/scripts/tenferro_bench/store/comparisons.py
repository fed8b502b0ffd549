"""The raw runs of comparisons, and the manifests of their reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model.comparison import (
    Comparison,
    ComparisonManifest,
    PairedEntry,
    PairedRow,
    PairedRun,
    Question,
)
from ..model.manifest import Entry
from ..model.places import RUNS
from . import folders
from .runs import read_run


@dataclass(frozen=True)
class StoredPairs:
    name: str
    run: PairedRun
    rows: list[PairedRow]

    @property
    def settled(self) -> bool:
        return all(row.settled for paired in self.rows for row in paired.rows)


def write_pairs(place: str, key: str, run: PairedRun, rows: Sequence[PairedRow]) -> StoredPairs:
    name = folders.write(folders.name_of(place, run.timestamp, key), run, rows)
    return StoredPairs(name, run, list(rows))


def read_pairs(name: str, root: Path = RUNS) -> StoredPairs:
    return StoredPairs(name, *folders.read(root / name, PairedRun, PairedRow))


def find_pairs(key: str, since: str | None) -> list[StoredPairs]:
    """Oldest first."""
    found = folders.readable(key, read_pairs)
    return [stored for stored in found if stored.run.timestamp >= (since or "")]


def comparison_of(manifest: ComparisonManifest, root: Path = RUNS) -> Comparison:
    stored, outline = read_pairs(manifest.run, root), manifest.outline
    rows = {asked: row for row in stored.rows for asked in row.asked}
    references = {name: read_run(name, root) for name in manifest.runs() if name != manifest.run}

    def entry(question: Question) -> PairedEntry:
        case, threads, row = question.case, question.threads, rows[question.asked]
        baseline, candidate = (
            Entry(case, backend, threads, own, stored.run.runs[index], stored.name)
            for backend, own, index in zip(question.backends, row.rows, row.runs, strict=True)
        )
        reference = None
        if ref := question.reference:
            theirs, name = references[ref.run], str(outline.reference)
            reference = Entry(case, name, threads, theirs.rows[ref.row], theirs.run, ref.run)
        return PairedEntry(question, row, (baseline, candidate), reference)

    return Comparison(outline, stored.name, stored.run, list(map(entry, outline.questions)))
