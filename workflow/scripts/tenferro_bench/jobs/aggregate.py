"""Rule `aggregate`: joins the lanes' rows to the suite's cases, in a manifest."""

from pathlib import Path

from ..model.manifest import Manifest
from ..model.places import write_atomically
from ..specs.reports import AggregateSpec, LaneSpec
from ..specs.timing import read_results
from ..store.manifests import text_of


def run(_: Path, output: Path, spec_file: Path, *results: Path) -> None:
    spec = AggregateSpec.read(spec_file)
    lanes = tuple(map(LaneSpec.join, spec.lanes, read_results(*results)))
    write_atomically(output, text_of(Manifest(format=1, outline=spec.report, lanes=lanes)))
