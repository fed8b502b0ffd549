"""Rule `allocate`: on a node of a cluster, runs all the timing jobs behind one report."""

from pathlib import Path

from ..specs.timing import (
    AllocationSpec,
    CompareSpec,
    MeasureSpec,
    TimingResult,
    TimingSpec,
    write_results,
)
from . import calibrate, compare, measure


def run(log: Path, output: Path, spec: Path) -> None:
    write_results(output, *(_answer(job, log) for job in AllocationSpec.read(spec).jobs))


def _answer(spec: TimingSpec, log: Path) -> TimingResult:
    if isinstance(spec, MeasureSpec):
        return measure.answer(spec, log)
    if isinstance(spec, CompareSpec):
        return compare.answer(spec, log)
    return calibrate.answer(spec, log)
