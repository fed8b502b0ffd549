"""The reports under result/, read one at a time, less what is damaged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..analysis.findings import Conclusion, conclude
from ..model.base import UserError
from ..model.comparison import Comparison
from ..model.fingerprint import fingerprint
from ..model.manifest import Entry, Manifest, ReportSpec
from ..model.places import LOCAL_PROFILE, RESULT, RUNS
from ..model.reports import Report
from ..report.lines import Line, lines_of
from ..store import manifests
from ..store.comparisons import comparison_of
from .gaps import Gap, gaps_of
from .history import History


@dataclass(frozen=True)
class Place:
    """Where a report's pages are, and whether its numbers are published ones."""

    folder: str
    profile: str
    name: str
    trial: tuple[str, ...]

    @property
    def index(self) -> str:
        return f"{self.folder}/index.html"

    @property
    def local(self) -> bool:
        return self.profile == LOCAL_PROFILE

    def page_of(self, case_id: str) -> str:
        """Ids may be any text, so a case's file is named by a fingerprint."""
        return f"{self.folder}/{fingerprint(case_id)}.html"


@dataclass(frozen=True)
class SuiteReport:
    place: Place
    spec: ReportSpec
    lines: list[Line]
    lost_rows: int
    """Those whose run is missing or damaged."""

    @property
    def entries(self) -> list[Entry]:
        return [line.entry for line in self.lines]

    @cached_property
    def gaps(self) -> list[Gap]:
        return list(gaps_of(self.lines))


@dataclass(frozen=True)
class MatrixReport:
    place: Place
    spec: ReportSpec
    entries: list[Entry]


@dataclass(frozen=True)
class ComparisonReport:
    place: Place
    comparison: Comparison
    conclusion: Conclusion


def read_reports(
    reports: Sequence[Report], history: History, skipped: list[str]
) -> Iterator[SuiteReport | MatrixReport | ComparisonReport]:
    """Adds to `skipped` what cannot be read."""
    for report in reports:
        try:
            if report.kind == "compare":
                yield _comparison(report.manifest)
            elif report.kind == "matrix":
                yield _matrix(report.manifest)
            elif (suite := _suite(report.manifest, history, skipped)).lines:
                yield suite
        except UserError as error:
            skipped.append(str(error))


def _comparison(path: Path) -> ComparisonReport:
    comparison = comparison_of(manifests.read_comparison_manifest(path))
    spec = comparison.spec
    place = Place(_folder(path), spec.profile, " → ".join(spec.sides), spec.trial)
    return ComparisonReport(place, comparison, conclude(comparison))


def _matrix(path: Path) -> MatrixReport:
    manifest = manifests.read_manifest(path)
    spec = manifest.spec
    place = Place(_folder(path), spec.profile, spec.suite, spec.trial)
    return MatrixReport(place, spec, manifests.entries_of(manifest))


def _suite(path: Path, history: History, skipped: list[str]) -> SuiteReport:
    manifest = manifests.read_manifest(path)
    spec = manifest.spec
    skipped += [
        history.damaged.get(name, f"the run {RUNS / name} is missing")
        for name in manifest.runs()
        if name not in history.readable
    ]
    lines = lines_of(spec, manifests.entries_of(_within(manifest, history.readable)))
    lost_rows = sum(len(lane.rows) for lane in manifest.lanes) - len(lines)
    place = Place(_folder(path), spec.profile, spec.suite, spec.trial)
    return SuiteReport(place, spec, lines, lost_rows)


def _within(manifest: Manifest, runs: set[str]) -> Manifest:
    lanes = tuple(
        lane.model_copy(
            update={"rows": {k: ref for k, ref in lane.rows.items() if ref.run in runs}}
        )
        for lane in manifest.lanes
    )
    return manifest.model_copy(update={"lanes": lanes})


def _folder(manifest: Path) -> str:
    return f"reports/{manifest.relative_to(RESULT).with_suffix('').as_posix()}"
