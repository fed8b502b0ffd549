"""Rule `aggregate`: joins the lanes' rows to the suite's cases, in a manifest."""

from pathlib import Path

from ..model.manifest import Manifest
from ..model.places import write_atomically
from ..model.reports import Report
from ..specs.reports import AggregateSpec, LaneSpec
from ..specs.timing import read_results
from ..store.manifests import entries_of, text_of
from ..store.slips import refuse_a_slip


def run(_: Path, output: Path, spec_file: Path, *results: Path) -> None:
    spec = AggregateSpec.read(spec_file)
    found = read_results(*results)
    manifest = Manifest(
        format=1, outline=spec.report, lanes=tuple(map(LaneSpec.join, spec.lanes, found))
    )
    refuse_a_slip(Report.at(spec.report.path), entries_of(manifest))
    write_atomically(output, text_of(manifest))
