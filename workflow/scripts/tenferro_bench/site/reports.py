"""The reports under result/, read one at a time, less what is damaged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.manifest import Manifest
from ..model.places import LOCAL_PROFILE, RESULT, RUNS
from ..model.reports import Report
from ..store import manifests
from ..store.comparisons import comparison_of
from ..views.comparison import ComparisonView
from ..views.matrix import MatrixView
from ..views.suite import SuiteView
from .history import History


@dataclass(frozen=True)
class Place:
    """Where a report's pages are, and whether its numbers are published ones."""

    report: Report
    trial: tuple[str, ...]

    @property
    def folder(self) -> str:
        return f"reports/{self.report.file('').relative_to(RESULT).as_posix()}"

    @property
    def index(self) -> str:
        return f"{self.folder}/index.html"

    @property
    def profile(self) -> str:
        return self.report.profile

    @property
    def name(self) -> str:
        name = self.report.sides.replace("..", " → ", 1) or self.report.name
        return f"{name} ({self.report.label})" if self.report.label else name

    @property
    def local(self) -> bool:
        return self.profile == LOCAL_PROFILE

    def page_of(self, case_id: str) -> str:
        """Ids may be any text, so a case's file is named by a fingerprint."""
        return f"{self.folder}/{fingerprint(case_id)}.html"


@dataclass(frozen=True)
class SuiteReport:
    view: SuiteView
    lost_rows: int
    """Those whose run is missing or damaged."""


def read_reports(
    reports: Sequence[Report], history: History, skipped: list[str]
) -> Iterator[tuple[Place, SuiteReport | MatrixView | ComparisonView]]:
    """Adds to `skipped` what cannot be read."""
    for report in reports:
        try:
            if report.kind == "compare":
                comparison = comparison_of(manifests.read_comparison_manifest(report.manifest))
                yield Place(report, comparison.spec.trial), ComparisonView(comparison)
                continue
            manifest = manifests.read_manifest(report.manifest)
            place = Place(report, manifest.spec.trial)
            if report.kind == "matrix":
                yield place, MatrixView(SuiteView(manifest.spec, manifests.entries_of(manifest)))
            elif (suite := _suite(manifest, history, skipped)).view.entries:
                yield place, suite
        except UserError as error:
            skipped.append(str(error))


def _suite(manifest: Manifest, history: History, skipped: list[str]) -> SuiteReport:
    skipped += [
        history.damaged.get(name, f"the run {RUNS / name} is missing")
        for name in manifest.runs()
        if name not in history.readable
    ]
    entries = manifests.entries_of(_within(manifest, history.readable))
    lost_rows = sum(len(lane.rows) for lane in manifest.lanes) - len(entries)
    return SuiteReport(SuiteView(manifest.spec, entries), lost_rows)


def _within(manifest: Manifest, runs: set[str]) -> Manifest:
    lanes = tuple(
        lane.model_copy(
            update={"rows": {k: ref for k, ref in lane.rows.items() if ref.run in runs}}
        )
        for lane in manifest.lanes
    )
    return manifest.model_copy(update={"lanes": lanes})
