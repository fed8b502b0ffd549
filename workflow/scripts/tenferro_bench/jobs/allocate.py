"""Rule `allocate`: on a node of a cluster, runs all the timing jobs behind one report."""

from pathlib import Path

from ..host import cluster
from ..specs.timing import (
    AllocationSpec,
    CompareSpec,
    MeasurePairedSpec,
    MeasureSpec,
    TimingResult,
    TimingSpec,
    write_results,
)
from . import calibrate, compare, measure


def run(log: Path, output: Path, spec: Path) -> None:
    cluster.require_the_node_to_itself()
    jobs = AllocationSpec.read(spec).jobs
    write_results(output, *(result for job in jobs for result in _answer(job, log)))


def _answer(spec: TimingSpec, log: Path) -> list[TimingResult]:
    if isinstance(spec, MeasureSpec):
        return measure.answer([spec], None, log)
    if isinstance(spec, MeasurePairedSpec):
        return measure.answer(spec.lanes, spec.goal, log)
    if isinstance(spec, CompareSpec):
        return [compare.answer(spec, log)]
    return [calibrate.answer(spec, log)]
