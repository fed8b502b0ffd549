"""Rules `compare` and `calibrate`: measure two sides in turn, unless the store has that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ... import console
from ...catalog.cases import Case
from ...catalog.config import EFFORTS
from ...criterion.request import BenchRequest
from ...criterion.specs import BenchesResult
from ...measure.hellos import current_pairs
from ...measure.specs import CompareSpec, MatchSpec, PairedTask, WorkerSpec
from ...model.base import Record, Stop
from ...model.comparison import Question, Rule
from ...model.fingerprint import fingerprint
from ...model.gate import Gate
from ...model.reports import Report
from ...model.task import Task
from ...selection import machines
from ...selection.backends import ResolvedBackend
from ...selection.pairing import Pairing
from ...selection.request import Request
from ...store import reuse
from ...store.comparisons import StoredPairs
from ...store.folders import checksum_of
from ..estimate import Estimator
from ..graph import Job, Plan, Work
from ..results import TimingResult, write_results
from ..timing import TimingJob, why_nothing_is_reused, worker_spec
from .build import plan_needs
from .build_benches import plan_bench_builds

_QUICK_ROW_S, _PAIRS_IN_ROUNDS = 0.12, 6
"""A quick row takes about this long in a suite's run, and as long per thread, up to two, in a
comparison. A slower row's calls take so many times as long as in the run of one side."""


_SLOWDOWNS = ((0.02, False), (0.03, False), (0.05, False), (0.10, False), (0.10, True))
"""Those that a calibration plants: the size of each, and whether it is a rare cost."""


class PairsSpec(Record):
    comparison: CompareSpec
    gate: Gate
    benches: Path | None = None
    """The result of `build_benches`, which then has the rows."""
    runs: int | None = None
    """Set for a calibration, which compares a side with itself so many times."""
    unpaired: bool = False

    def answer(self, log: Path) -> list[TimingResult]:
        from ...criterion.rows import matches_of
        from ...measure.paired.run import Matches, run_paired

        # A build may have needed another adapter, or another toolchain.
        spec = self.comparison.with_workers(WorkerSpec.as_built)
        if built := self.benches and BenchesResult.read(self.benches):
            spec = spec.model_copy(update={"rows_key": _rows_key(built.key, self.gate)})
        is_as_planned = spec.key == self.comparison.key
        spec = spec.with_workers(machines.as_found)

        def matches() -> Matches:
            return matches_of(built, spec, self.gate, log) if built else Matches(spec.matches)

        found = current_pairs(spec)[-(self.runs or 1) :]
        if self.runs:
            while len(found) < self.runs:
                console.say(f"Run {len(found) + 1} of {self.runs}")
                found.append(run_paired(spec, matches(), log, _SLOWDOWNS, unpaired=self.unpaired))
                _require_rows_that_pass(found[-1])
        elif not found or found[0].run.out_of_time:
            found = [run_paired(spec, matches(), log, earlier=next(iter(found), None))]
            if any(row.status == "failed" for paired in found[0].rows for row in paired.rows):
                console.say(f"The workers' log is {log}")
        whole = bool(self.runs) or not found[0].run.out_of_time
        result = TimingResult(
            checksums={each.name: checksum_of(each.name) for each in found},
            hellos=found[-1].hellos,
            # The result's path names the subjects that the plan expected.
            settled=whole and is_as_planned and all(each.settled for each in found),
        )
        return [result]


def run(log: Path, output: Path, spec: Path, *_: Path) -> None:
    write_results(output, *PairsSpec.read(spec).answer(log))


def _require_rows_that_pass(calibration: StoredPairs) -> None:
    rows = [row for paired in calibration.rows for row in paired.rows]
    faults = [row for row in rows if not row.settled]
    if faults or not any(row.rounds for row in rows):
        row = (faults or rows)[0]
        raise Stop(
            f"a calibration needs cases that pass, and {row.task.workload.op} is "
            f"{row.status}: {row.reason}. Choose others with --cases"
        )


def _rows_key(builds: str, gate: Gate) -> str:
    return fingerprint(builds, gate.thresholds)


@dataclass
class _Match:
    request: Request
    backends: tuple[ResolvedBackend, ResolvedBackend]
    threads: int
    rows: dict[str, PairedTask] = field(default_factory=dict)


def pairs_of(plan: Plan, pairing: Pairing, report: Report) -> tuple[list[Question], TimingJob]:
    """The lines of its report, and the job that measures them."""
    cases = [case.listing for each in pairing.suites for case in each.request.cases]
    matches, questions = _ask(pairing, gate_of(plan, report).among(cases))
    specs = []
    for match in matches:
        before, after = (worker_spec(plan, match.request, b, match.threads) for b in match.backends)
        specs.append(MatchSpec(workers=(before, after), rows=match.rows))

    def prepare(spec: PairsSpec) -> Work:
        needs: list[Job] = []
        planned = tuple(map(partial(_with_needs, plan, needs), matches, specs))
        comparison = spec.comparison.model_copy(update={"matches": planned})
        return Work(
            f"{sum(len(match.rows) for match in matches)} rows",
            spec.model_copy(update={"comparison": comparison}),
            needs,
            sum(map(_seconds, matches)),
        )

    return questions, _paired_job(plan, report, specs, prepare)


def bench_pairs_of(plan: Plan, request: BenchRequest, report: Report) -> TimingJob:
    """Its rows are known only after the builds, so the job itself finds them."""

    def prepare(spec: PairsSpec) -> Work:
        built = plan_bench_builds(plan, request)
        return Work(
            "the chosen ids are", spec.model_copy(update={"benches": built.output}), [built], None
        )

    rows_key = _rows_key(request.spec.key, gate_of(plan, report))
    return _paired_job(plan, report, [request.unbuilt(plan.requests.salt)], prepare, rows_key)


def _paired_job(
    plan: Plan,
    report: Report,
    matches: Sequence[MatchSpec],
    prepare: Callable[[PairsSpec], Work],
    rows_key: str | None = None,
) -> TimingJob:
    """`prepare` plans what one run needs, and is called only if the store lacks one."""
    if report.kind == "explain":  # Its times are those of an ordinary comparison.
        report = replace(report, kind="compare")
    config, calibrating = plan.requests.config, report.kind == "calibrate"
    of_a_calibration = (config.budget_s, config.unpaired) if calibrating else ()
    spec = CompareSpec(
        method=fingerprint(report.kind, Rule(), *of_a_calibration),
        place=f"{report.profile}/{report.kind}/{report.sides}",
        matches=tuple(matches),
        budget_s=config.budget_s,
        rows_key=rows_key,
    )
    key = fingerprint(spec.key, config.runs) if calibrating else spec.key
    wildcards = {**report.wildcards, "key": key}
    work = partial(_work, plan, report, spec, prepare)
    return TimingJob(report.kind, wildcards, spec.workers, work)


def gate_of(plan: Plan, report: Report) -> Gate:
    """A calibration rates the verdicts themselves, so the project's gate does not apply."""
    return Gate() if report.kind == "calibrate" else plan.requests.config.gate()


def _ask(pairing: Pairing, gate: Gate) -> tuple[list[_Match], list[Question]]:
    matches: dict[tuple[str, str, int], _Match] = {}
    questions = []
    for suite in pairing.suites:
        request, name = suite.request, suite.request.suite.name
        plain = {case.listing.id: _task(case) for case in request.cases}
        for threads, pair, cases in suite.rows():
            names = pair[0].name, pair[1].name
            match = matches.setdefault((*names, threads), _Match(request, pair, threads))
            if request.suite.timeout_s > match.request.suite.timeout_s:
                match.request = request
            for case in (case.listing for case in cases):
                task = plain[case.id]
                tasks = pair[0].routed(task), pair[1].routed(task)
                # No subject counts here, since only a build can tell which adapter fits.
                asked = fingerprint(task.workload_key(), [t.route for t in tasks], threads, names)
                row = PairedTask(suite=name, case=case, tasks=tasks, threshold=gate.threshold(case))
                # Two cases may be one row, which then takes the stricter threshold.
                match.rows[asked] = min(
                    match.rows.get(asked, row), row, key=lambda each: each.threshold
                )
                questions.append(
                    Question(suite=name, case=case, backends=names, threads=threads, asked=asked)
                )
    return list(matches.values()), questions


def _task(case: Case) -> Task:
    """Drops the case's `min_calls`, since large batches would keep each side's turn long."""
    timing = case.timing.model_copy(update={"min_calls": 1})
    return replace(case, timing=timing).task(EFFORTS["standard"])


def _work(
    plan: Plan,
    report: Report,
    spec: CompareSpec,
    prepare: Callable[[PairsSpec], Work],
    fresh: bool,
) -> Work:
    if why := why_nothing_is_reused(spec.workers, fresh=fresh):
        spec = spec.model_copy(update={"after": plan.started, "fresh": fresh})
    config, found = plan.requests.config, current_pairs(spec)
    calibrating = report.kind == "calibrate"
    unfinished = bool(found) and found[-1].run.out_of_time
    if calibrating:
        runs = max(0, config.runs - len(found))
    elif found and not unfinished:
        runs = 0
    else:
        runs = 1
    whole = PairsSpec(
        comparison=spec,
        gate=gate_of(plan, report),
        runs=config.runs if calibrating else None,
        unpaired=config.unpaired,
    )
    work = prepare(whole) if runs else Work("", whole)

    why = why or "the store lacks them"
    if not runs:
        what = "it is stored, so it is only listed"
    elif calibrating:
        what = f"{runs} of {config.runs} runs to measure, because {why}"
    elif unfinished:
        what = "it goes on from where it ran out of time"
    else:
        what = f"{work.about} to measure, because {why}"
    sides = report.sides.replace("..", " and ", 1)
    of_suites = "" if report.is_of_benches else f" on {report.name}"
    return replace(
        work,
        about=f"{report.kind.capitalize()} {sides}{of_suites}: {what}",
        seconds=work.seconds and runs * work.seconds,
    )


def _with_needs(plan: Plan, needs: list[Job], match: _Match, spec: MatchSpec) -> MatchSpec:
    """Plans both workers' builds and set-ups, and adds them to `needs`."""
    tasks = [reuse.as_taken(row.tasks[0], None) for row in match.rows.values()]
    workers = []
    for unplanned, backend in zip(spec.workers, match.backends, strict=True):
        worker, jobs = plan_needs(plan, unplanned, backend, tasks)
        workers.append(worker)
        needs += jobs
    return spec.model_copy(update={"workers": tuple(workers)})


def _seconds(match: _Match) -> float:
    estimator = Estimator(match.request.suite.name, match.backends[0].name, match.threads)
    calls_s = (estimator.seconds(row.tasks[0]) - _QUICK_ROW_S for row in match.rows.values())
    return sum(_QUICK_ROW_S * min(match.threads, 2) + _PAIRS_IN_ROUNDS * max(0, s) for s in calls_s)
