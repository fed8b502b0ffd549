"""Plans the measuring of a comparison or a calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ..catalog.cases import Case
from ..catalog.config import EFFORTS
from ..measure.hellos import current_pairs
from ..model.comparison import Question, Rule
from ..model.fingerprint import fingerprint
from ..model.gate import Gate
from ..model.reports import Report
from ..model.task import Task
from ..selection.backends import ResolvedBackend
from ..selection.pairing import Pairing
from ..selection.request import Request
from ..specs.benches import BenchRows
from ..specs.timing import CalibrateSpec, CompareSpec, MatchSpec, PairedTask
from ..store import reuse
from .builds import plan_needs
from .estimate import Estimator
from .plan import Job, Plan, Work
from .timing import TimingJob, why_nothing_is_reused, worker_spec

_PAIRS_IN_ROUNDS = 6
"""A comparison takes about this many times as long as a suite's run of one side."""


@dataclass
class _Match:
    request: Request
    backends: tuple[ResolvedBackend, ResolvedBackend]
    threads: int
    rows: dict[str, PairedTask] = field(default_factory=dict)


class Measuring(NamedTuple):
    """What a comparison needs if the store lacks it."""

    spec: CompareSpec
    needs: Sequence[Job]
    what: str
    seconds: float | None


def pairs_of(plan: Plan, pairing: Pairing) -> tuple[list[Question], TimingJob]:
    """The lines of its report, and the job that measures them."""
    cases = [case.listing for each in pairing.suites for case in each.request.cases]
    matches, questions = _ask(pairing, gate_of(plan, pairing.report).among(cases))
    specs = []
    for match in matches:
        before, after = (worker_spec(plan, match.request, b, match.threads) for b in match.backends)
        specs.append(MatchSpec(workers=(before, after), rows=match.rows))

    def prepare(spec: CompareSpec) -> Measuring:
        needs: list[Job] = []
        planned = tuple(
            _with_needs(plan, needs, match, match_spec)
            for match, match_spec in zip(matches, spec.matches, strict=True)
        )
        return Measuring(
            spec.model_copy(update={"matches": planned}),
            list({need.output: need for need in needs}.values()),
            f"{sum(len(match.rows) for match in matches)} rows",
            _PAIRS_IN_ROUNDS * sum(map(_seconds, matches)),
        )

    return questions, paired_job(plan, pairing.report, specs, prepare)


def paired_job(
    plan: Plan,
    report: Report,
    matches: Sequence[MatchSpec],
    prepare: Callable[[CompareSpec], Measuring],
    benches: BenchRows | None = None,
) -> TimingJob:
    if report.kind == "explain":  # Its times are those of an ordinary comparison.
        report = replace(report, kind="compare")
    config, calibrating = plan.requests.config, report.kind == "calibrate"
    workers = [worker for match in matches for worker in match.workers]
    of_a_calibration = (config.budget_s, config.unpaired) if calibrating else ()
    spec = CompareSpec(
        method=fingerprint(report.kind, Rule(), *of_a_calibration),
        place=f"{report.profile}/{report.kind}/{report.sides}",
        matches=tuple(matches),
        budget_s=config.budget_s,
        benches=benches,
    )
    wildcards = {
        "profile": report.profile,
        "sides": report.sides,
        "suites": report.name,
        "key": fingerprint(spec.key, config.runs) if calibrating else spec.key,
    }
    return TimingJob(report.kind, wildcards, workers, partial(_work, plan, report, spec, prepare))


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
    prepare: Callable[[CompareSpec], Measuring],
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
    measuring = prepare(spec) if runs else Measuring(spec, [], "", 0)

    why = why or "the store lacks them"
    if not runs:
        what = "it is stored, so it is only listed"
    elif calibrating:
        what = f"{runs} of {config.runs} runs to measure, because {why}"
    elif unfinished:
        what = "it goes on from where it ran out of time"
    else:
        what = f"{measuring.what} to measure, because {why}"
    sides = report.sides.replace("..", " and ", 1)
    calibration = CalibrateSpec(
        comparison=measuring.spec, runs=config.runs, unpaired=config.unpaired
    )
    return Work(
        f"{report.kind.capitalize()} {sides} on {report.name}: {what}",
        calibration if calibrating else measuring.spec,
        measuring.needs,
        None if measuring.seconds is None else runs * measuring.seconds,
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
    """How long one side would take in a suite's run."""
    estimator = Estimator(match.request.suite.name, match.backends[0].name, match.threads)
    return sum(estimator.seconds(row.tasks[0]) for row in match.rows.values())
