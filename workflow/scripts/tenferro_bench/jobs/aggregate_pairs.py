"""Rule `aggregate_pairs`: joins a comparison's stored runs to its cases, in a manifest."""

from pathlib import Path

from ..model.comparison import CalibrationManifest, ComparisonManifest
from ..model.places import write_atomically
from ..model.reports import Report
from ..specs.reports import AggregatePairsSpec
from ..specs.timing import read_results
from ..store.manifests import text_of


def run(_: Path, output: Path, spec_file: Path, *results: Path) -> None:
    spec = AggregatePairsSpec.read(spec_file)
    paired, *lanes = read_results(*results)
    if Report.at(spec.report.path).kind == "calibrate":
        calibration = CalibrationManifest(spec=spec.report, runs=tuple(paired.checksums))
        write_atomically(output, calibration.model_dump_json())
        return

    references = {
        (lane.suite, lane.threads, case_id): row
        for lane, result in zip(spec.references, lanes, strict=True)
        for case_id, row in lane.join(result).rows.items()
    }
    questions = tuple(
        q.model_copy(update={"reference": references.get((q.suite, q.threads, q.case.id))})
        for q in spec.report.questions
    )
    (name,) = paired.checksums
    report = spec.report.model_copy(update={"questions": questions})
    write_atomically(output, text_of(ComparisonManifest(format=1, outline=report, run=name)))
