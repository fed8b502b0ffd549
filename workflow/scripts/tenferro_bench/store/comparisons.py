"""The raw runs of comparisons, and the manifests of their reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model.comparison import (
    Comparison,
    ComparisonManifest,
    ComparisonSpec,
    PairedEntry,
    PairedRow,
    PairedRun,
    Question,
)
from ..model.manifest import UNKNOWN_TRIAL, Entry
from ..model.places import RUNS
from ..model.public import public_row, public_run
from ..model.run import Hello
from . import folders
from .runs import listing_of, read_for_showing


@dataclass(frozen=True)
class StoredPairs:
    name: str
    run: PairedRun
    rows: list[PairedRow]

    @property
    def hellos(self) -> tuple[Hello | None, ...]:
        return tuple(run.worker for run in self.run.runs)

    @property
    def settled(self) -> bool:
        return all(row.settled for paired in self.rows for row in paired.rows)


def write_pairs(place: str, key: str, run: PairedRun, rows: Sequence[PairedRow]) -> StoredPairs:
    name = folders.write(folders.name_of(place, run.timestamp, key), run, rows)
    return StoredPairs(name, run, list(rows))


def read_pairs(name: str, root: Path = RUNS) -> StoredPairs:
    return StoredPairs(name, *folders.read(root / name, PairedRun, PairedRow))


def find_pairs(key: str, after: str | None) -> list[StoredPairs]:
    """Oldest first. One in which a side was `unavailable` says nothing, and is left out."""
    return [
        each
        for each in folders.readable(key, read_pairs, after)
        if all(row.status != "unavailable" for paired in each.rows for row in paired.rows)
    ]


def questions_of(stored: StoredPairs) -> tuple[Question, ...]:
    """Its rows as they were named when they were measured."""
    runs = stored.run.runs
    return tuple(
        Question(
            suite=row.suite or runs[row.runs[0]].suite,
            case=listing_of(row.rows[1]),
            backends=(runs[row.runs[0]].backend, runs[row.runs[1]].backend),
            threads=runs[row.runs[0]].threads,
            asked=asked,
        )
        for row in stored.rows
        for asked in row.asked
    )


def plain_manifest(stored: StoredPairs) -> ComparisonManifest:
    """For a run that no report shows."""
    profile, _, sides, _ = stored.name.split("/")
    baseline, _, candidate = sides.partition("..")
    spec = ComparisonSpec(
        path="",
        profile=profile,
        sides=(baseline, candidate),
        suites=(),
        questions=questions_of(stored),
        trial=(UNKNOWN_TRIAL,) if any(run.trial for run in stored.run.runs) else (),
    )
    return ComparisonManifest(format=1, outline=spec, run=stored.name)


def comparison_of(manifest: ComparisonManifest, root: Path = RUNS) -> Comparison:
    stored, spec = for_showing(read_pairs(manifest.run, root)), manifest.spec
    rows = {asked: row for row in stored.rows for asked in row.asked}
    # With fewer rows, each would face a laxer test, and a slower one could be left out.
    if rows.keys() != {question.asked for question in spec.questions}:
        raise folders.DamagedRun(f"{spec.path} is damaged: its rows are not its run's")
    others = (name for name in manifest.runs() if name != manifest.run)
    references = {name: read_for_showing(name, root) for name in others}

    def entry(question: Question) -> PairedEntry:
        case, threads, row = question.case, question.threads, rows[question.asked]
        baseline, candidate = (
            Entry(case, backend, threads, own, stored.run.runs[index], stored.name)
            for backend, own, index in zip(question.backends, row.rows, row.runs, strict=True)
        )
        reference = None
        if ref := question.reference:
            theirs, name = references[ref.run], str(spec.reference)
            reference = Entry(case, name, threads, theirs.row(ref.row), theirs.run, ref.run)
        return PairedEntry(question, row, (baseline, candidate), reference)

    entries = list(map(entry, spec.questions))
    return Comparison(spec, stored.name, stored.run, entries, manifest.explanations)


def for_showing(stored: StoredPairs) -> StoredPairs:
    if stored.run.format > 1:
        return stored
    runs = tuple(public_run(each, (), each.host.key) for each in stored.run.runs)
    run = stored.run.model_copy(update={"runs": runs})
    rows = [
        row.model_copy(update={"rows": tuple(map(public_row, row.rows))}) for row in stored.rows
    ]
    return StoredPairs(stored.name, run, rows)
