"""Rule `calibrate`: compares a side with itself until the store has enough such runs."""

from pathlib import Path

from .. import console
from ..criterion.rows import matches_of
from ..measure.hellos import current_pairs
from ..measure.paired.run import run_paired
from ..model.base import Stop
from ..selection import machines
from ..specs.timing import CalibrateSpec, TimingResult, write_results
from .compare import result_of

_SLOWDOWNS = ((0.02, False), (0.03, False), (0.05, False), (0.10, False), (0.10, True))
"""The size of each planted slowdown, and whether it is a rare cost."""


def run(log: Path, output: Path, spec: Path) -> None:
    write_results(output, answer(CalibrateSpec.read(spec), log))


def answer(spec: CalibrateSpec, log: Path) -> TimingResult:
    comparison = spec.comparison.as_built().with_workers(machines.as_found)
    stored = current_pairs(comparison)
    while len(stored) < spec.runs:
        console.say(f"Run {len(stored) + 1} of {spec.runs}")
        matches = matches_of(comparison, log)
        stored.append(run_paired(comparison, matches, log, _SLOWDOWNS, unpaired=spec.unpaired))
        rows = [row for paired in stored[-1].rows for row in paired.rows]
        faults = [row for row in rows if not row.settled]
        if faults or not any(row.rounds for row in rows):
            row = (faults or rows)[0]
            raise Stop(
                f"a calibration needs cases that pass, and {row.task.workload.op} is "
                f"{row.status}: {row.reason}. Choose others with --cases"
            )
    return result_of(spec.comparison, stored[-spec.runs :], whole=True)
