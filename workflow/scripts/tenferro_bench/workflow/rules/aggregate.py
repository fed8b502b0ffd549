"""Rule `aggregate`: joins the lanes' rows to the suite's cases, in a manifest."""

from collections.abc import Sequence
from pathlib import Path

from ...model.base import Record
from ...model.fingerprint import fingerprint
from ...model.manifest import LaneRows, Manifest, ReportSpec
from ...model.places import write_atomically
from ...model.reports import Report
from ...store.manifests import entries_of, runs_behind, text_of
from ...store.slips import refuse_a_slip
from ..graph import Job, Plan, Work
from ..results import TimingResult, read_results


class LaneSpec(Record):
    suite: str
    backend: str
    threads: int
    keys: dict[str, str]
    """By case id, the id of its row's key."""

    def join(self, result: TimingResult) -> LaneRows:
        rows = {case_id: result.rows[key] for case_id, key in self.keys.items()}
        return LaneRows(backend=self.backend, threads=self.threads, rows=rows)


class AggregateSpec(Record):
    report: ReportSpec
    lanes: tuple[LaneSpec, ...]


def plan_manifest(plan: Plan, rule: str, report: Report, spec: Record, needs: Sequence[Job]) -> Job:
    key = fingerprint(spec, [str(need.output) for need in needs])
    measured = not any(need.pending for need in needs)

    def holds(path: Path) -> bool:
        """A result can be made again under its old path, so the manifest's runs are checked."""
        if not measured or report.kind == "calibrate":
            return measured
        results = read_results(*(need.output for need in needs if need.rule != "explain"))
        return {run for each in results for run in each.checksums} == set(runs_behind(report, path))

    why = "its cases or their labels are new" if measured else "its rows are listed anew"
    return plan.add(
        plan.attempt(rule, holds, **report.wildcards, key=key),
        Work(f"Join the rows of {report.page} to its cases, because {why}", spec, needs),
    )


def run(_: Path, output: Path, spec_file: Path, *results: Path) -> None:
    spec = AggregateSpec.read(spec_file)
    found = read_results(*results)
    manifest = Manifest(
        format=1, outline=spec.report, lanes=tuple(map(LaneSpec.join, spec.lanes, found))
    )
    refuse_a_slip(Report.at(spec.report.path), entries_of(manifest))
    write_atomically(output, text_of(manifest))
