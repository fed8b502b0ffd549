"""Rule `compare`: measures two sides in turn, unless the store has that comparison."""

from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..criterion.rows import matches_of
from ..measure.hellos import current_pairs
from ..measure.paired.run import run_paired
from ..selection import machines
from ..specs.timing import CompareSpec, TimingResult, write_results
from ..store.comparisons import StoredPairs
from ..store.folders import checksum_of


def run(log: Path, output: Path, spec: Path) -> None:
    write_results(output, answer(CompareSpec.read(spec), log))


def answer(planned: CompareSpec, log: Path) -> TimingResult:
    spec = planned.as_built().with_workers(machines.as_found)
    stored = next(reversed(current_pairs(spec)), None)
    if not stored or stored.run.out_of_time:
        stored = run_paired(spec, matches_of(spec, log), log, earlier=stored)
        if any(row.status == "failed" for paired in stored.rows for row in paired.rows):
            console.say(f"The workers' log is {log}")
    return result_of(planned, [stored], whole=not stored.run.out_of_time)


def result_of(planned: CompareSpec, found: Sequence[StoredPairs], *, whole: bool) -> TimingResult:
    # The result's path names the subjects that the plan expected.
    expected = planned.as_built().key == planned.key
    return TimingResult(
        checksums={stored.name: checksum_of(stored.name) for stored in found},
        hellos=found[-1].hellos,
        settled=whole and expected and all(each.settled for each in found),
    )
