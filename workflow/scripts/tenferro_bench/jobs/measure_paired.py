"""Rule `measure_paired`: as `measure`, for all of a suite's backends in turns."""

from pathlib import Path

from ..specs.timing import MeasurePairedSpec, write_results
from .measure import answer


def run(log: Path, output: Path, spec_file: Path, later_s: float = 0) -> None:
    spec = MeasurePairedSpec.read(spec_file)
    write_results(output, *answer(spec.lanes, spec.goal, log, later_s))
