"""Gives a comparison of benches its rows: one for each id that the builds listed."""

from functools import partial

from ...catalog.config import EFFORTS
from ...catalog.spelling import suggest
from ...model.base import UserError
from ...model.comparison import NO_SUCH_ID, BenchChange
from ...model.fingerprint import fingerprint
from ...model.listing import Labels, Listing, matches, patterns_in
from ...model.task import Task
from ...provision.benches.build import BenchId
from ...specs.benches import BenchesResult, BenchResult, BenchRows
from ...specs.setup import BuildResult, Failure
from ...specs.timing import MatchSpec, PairedTask
from ...specs.workers import WorkerSpec

_ABSENT = Failure(status="unsupported", reason=NO_SUCH_ID)


def bench_matches(asked: BenchRows, template: MatchSpec) -> list[MatchSpec]:
    """One for each target that has a chosen id. The template has both sides' settings."""
    assert asked.built
    targets = BenchesResult.read(asked.built).targets
    known = {each for result in targets.values() for each in _ids(result)}
    unlisted = any(_why_incomplete(result.sides[-1]) for result in targets.values())
    ids = {each.listed for each in known}
    asked = asked.model_copy(
        update={"cases": patterns_in(asked.cases, ids), "gate": asked.gate.among(ids)}
    )
    typos = [p for p in asked.cases if not any(answers_to(each, p) for each in known)]
    if typos and not unlisted:
        hint = suggest(typos[0], ids) or "; `list --bench` shows the ids"
        raise UserError(f"cases: no id of these benches matches {typos[0]!r}{hint}")
    each_target = [_match(name, result, asked, template) for name, result in targets.items()]
    if not (found := [match for match in each_target if match.rows]):
        raise UserError(f"bench: {', '.join(targets)} ran no benchmark")
    return found


def answers_to(bench: BenchId, pattern: str) -> bool:
    return matches(bench.listed, pattern) or pattern == f"group:{bench.group}"


def _listed(side: BuildResult) -> tuple[BenchId, ...]:
    return (side.bench and side.bench.ids) or ()


def _ids(result: BenchResult) -> list[BenchId]:
    """The candidate's ids in their order, and then those that only the baseline has."""
    baseline = (*_listed(result.sides[0]), *(result.baseline_ids or ()))
    return list(dict.fromkeys([*_listed(result.sides[-1]), *baseline]))


def _why_incomplete(side: BuildResult) -> Failure | None:
    """Why a side may have ids that it did not list."""
    if side.bench and side.bench.stopped:
        return Failure(status="failed", reason=side.bench.stopped)
    return side.failure if side.failure and side.failure.status != "unsupported" else None


def _match(name: str, result: BenchResult, asked: BenchRows, template: MatchSpec) -> MatchSpec:
    sides = result.sides[0], result.sides[-1]
    incomplete = _why_incomplete(sides[0]), _why_incomplete(sides[1])
    listed = set(_listed(sides[0])), set(_listed(sides[1]))
    ids = [each for each in _ids(result) if any(answers_to(each, p) for p in asked.cases or ["*"])]
    rows = {}
    for each in ids:
        before, after = (None if each in listed[at] else incomplete[at] or _ABSENT for at in (0, 1))
        change = BenchChange(source=result.source)
        if after is _ABSENT:
            before, change = _ABSENT, change.model_copy(update={"presence": "removed"})
        elif result.baseline_ids is not None and each not in result.baseline_ids:
            change = change.model_copy(update={"presence": "added"})
        row = _row(name, each, change, (before, after))
        threshold = asked.gate.threshold(each.listed)
        rows[fingerprint(name, each.listed)] = row.model_copy(update={"threshold": threshold})
    # The candidate's failure must show, even if no id is known to be lost to it.
    if incomplete[1] and not any(row.failures[1] == incomplete[1] for row in rows.values()):
        rest = BenchId(listed="(its other ids)", group="")
        failures = incomplete[0] or _ABSENT, incomplete[1]
        rows[fingerprint(name)] = _row(name, rest, BenchChange(source=result.source), failures)
    baseline, candidate = map(partial(_worker, name), template.workers, sides)
    return MatchSpec(workers=(baseline, candidate), rows=rows)


def _row(
    name: str, bench: BenchId, change: BenchChange, failures: tuple[Failure | None, Failure | None]
) -> PairedTask:
    labels = Labels(operation=bench.listed, dtype="", shape="", layout="", group=bench.group)
    case = Listing(id=bench.listed, section="", route=None, labels=labels)
    task = Task.of_bench(bench.listed, EFFORTS["standard"])
    return PairedTask(suite=name, case=case, tasks=(task, task), bench=change, failures=failures)


def _worker(name: str, template: WorkerSpec, built: BuildResult) -> WorkerSpec:
    host = template.machine.host
    lane = template.lane.model_copy(update={"subject": built.subject, "threads": host.usable_cpus})
    return template.model_copy(update={"suite": name, "lane": lane, "bench": built})
