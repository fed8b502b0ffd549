"""Rule `aggregate_pairs`: joins a comparison's stored runs to its cases, in a manifest."""

from collections.abc import Sequence
from pathlib import Path

from ...explanation.specs import ExplainResult
from ...model.base import Record
from ...model.comparison import CalibrationManifest, ComparisonManifest, ComparisonSpec, Question
from ...model.manifest import known_among
from ...model.places import write_atomically
from ...model.reports import Report
from ...store.comparisons import comparison_of, questions_of, read_pairs
from ...store.manifests import text_of
from ...store.slips import refuse_a_slip
from ..results import read_results
from .aggregate import LaneSpec


class AggregatePairsSpec(Record):
    report: ComparisonSpec
    references: tuple[LaneSpec, ...] = ()
    """The reference backend's lanes. A row is listed under the case that it is shown with."""
    explained: Path | None = None
    """The result of the rule `explain`."""


def run(_: Path, output: Path, spec_file: Path, *results: Path) -> None:
    spec = AggregatePairsSpec.read(spec_file)
    paired, *lanes = read_results(*(path for path in results if path != spec.explained))
    report, place = spec.report, Report.at(spec.report.path)
    if place.is_of_benches:
        report = with_questions(report, questions_of(read_pairs(next(iter(paired.checksums)))))
    if place.kind == "calibrate":
        calibration = CalibrationManifest(spec=report, runs=tuple(paired.checksums))
        write_atomically(output, calibration.model_dump_json())
        return

    references = {
        (lane.suite, lane.threads, case_id): row
        for lane, result in zip(spec.references, lanes, strict=True)
        for case_id, row in lane.join(result).rows.items()
    }
    questions = tuple(
        q.model_copy(update={"reference": references.get((q.suite, q.threads, q.case.id))})
        for q in report.questions
    )
    (name,) = paired.checksums
    report = report.model_copy(update={"questions": questions})
    explanations = ExplainResult.read(spec.explained).explanations if spec.explained else ()
    manifest = ComparisonManifest(format=1, outline=report, run=name, explanations=explanations)
    if not all(each.settled for each in (paired, *lanes)):
        refuse_a_slip(place, comparison_of(manifest).sides)
    write_atomically(output, text_of(manifest))


def with_questions(report: ComparisonSpec, questions: Sequence[Question]) -> ComparisonSpec:
    """With these rows, and only what the config says of them. Its other ids may be private."""
    rows = {(question.backends[1], question.case.id) for question in questions}
    found = {
        "questions": tuple(questions),
        "suites": tuple(dict.fromkeys(question.suite for question in questions)),
        "known_failures": known_among(report.known_failures, rows),
        "gate": report.gate.among([question.case for question in questions]),
    }
    return report.model_copy(update=found)
