"""All the files of a report, of any kind."""

from pathlib import Path

from ..model.comparison import CalibrationManifest
from ..model.reports import Report
from ..store import manifests
from ..store.comparisons import comparison_of, read_pairs
from . import calibration, comparison, matrix, page


def files_of(report: Report, manifest: Path) -> dict[str, str | bytes]:
    """By suffix, in the order of writing."""
    if report.kind == "calibrate":
        found = CalibrationManifest.read(manifest)
        runs = [(stored.run, stored.rows) for stored in map(read_pairs, found.runs)]
        return {".md": calibration.render(found.spec, runs)}
    if report.kind == "compare":
        files = comparison.render(comparison_of(manifests.read_comparison_manifest(manifest)))
    else:
        suite = manifests.read_manifest(manifest)
        render = matrix.render if report.kind == "matrix" else page.render
        files = render(suite.spec, manifests.entries_of(suite))
    return {s: manifest.read_bytes() if s == ".json" else files[s] for s in report.suffixes}
