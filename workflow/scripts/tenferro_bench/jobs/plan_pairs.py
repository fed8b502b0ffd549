"""Decides the jobs behind a comparison or a calibration."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..catalog.cases import Case
from ..catalog.config import EFFORTS
from ..model.comparison import ComparisonSpec, Question, Rule
from ..model.fingerprint import fingerprint
from ..model.manifest import known_among
from ..model.places import TRIAL, WORK
from ..model.task import Task
from . import orders, reuse
from .backends import ResolvedBackend
from .estimate import Estimator
from .pairing import Pairing
from .plan import Job, Plan
from .request import ASKED_AS_TRIAL, Request

_PAIRS_IN_ROUNDS = 6
"""Screening and some confirming, on two sides, over a suite's run of one."""


@dataclass
class _Match:
    request: Request
    participants: tuple[ResolvedBackend, ResolvedBackend]
    threads: int
    tasks: dict[str, tuple[Task, Task]] = field(default_factory=dict)


def plan_verdicts(plan: Plan, pairing: Pairing, report: Path) -> Path:
    """Plans all the jobs up to a rendered page, and returns that page's path."""
    config, (matches, questions) = plan.requests.config, _ask(plan, pairing)
    as_trial = ASKED_AS_TRIAL * report.is_relative_to(TRIAL)
    spec = ComparisonSpec(
        path=report.as_posix(),
        profile=pairing.profile,
        sides=(pairing.sides[0].label, pairing.sides[1].label),
        suites=tuple(each.request.suite.name for each in pairing.suites),
        questions=tuple(questions),
        reference=config.reference,
        trial=pairing.trial or as_trial,
        notes=tuple(dict.fromkeys(n for each in pairing.suites for n in each.notes)),
        known_failures=known_among(
            config.known_failures, {(q.backends[1], q.case.id) for q in questions}
        ),
    )

    def plan_timing() -> tuple[Path, dict[str, tuple[orders.LaneOrder, ...]]]:
        return _measure(plan, pairing, matches), {
            each.request.suite.name: plan.lanes(each.reference)
            for each in pairing.suites
            if each.reference
        }

    requests = [each.request for each in pairing.suites]
    (receipt, references), inputs = plan.together(report, requests, plan_timing)
    stand_ins = {
        each.request.suite.name: {
            subject: case.listing.id
            for case in each.reference.cases
            if (subject := case.listing.reference_for)
        }
        for each in pairing.suites
        if each.reference
    }
    order = orders.VerdictsOrder(
        spec=spec, receipt=receipt, references=references, stand_ins=stand_ins
    )
    rule = "render_comparison" if pairing.kind == "compare" else "render_calibration"
    return plan.page(rule, Job(f"Render {report}", {"rows": inputs}, order))


def _ask(plan: Plan, pairing: Pairing) -> tuple[list[_Match], list[Question]]:
    matches: dict[tuple[str, str, int], _Match] = {}
    questions = []
    for suite in pairing.suites:
        request = suite.request
        plain = {case.listing.id: _task(case) for case in request.cases}
        for threads, pair, cases in suite.meetings():
            names = pair[0].name, pair[1].name
            match = matches.setdefault((*names, threads), _Match(request, pair, threads))
            if request.suite.timeout_s > match.request.suite.timeout_s:
                match.request = request
            for case in cases:
                task = plain[case.listing.id]
                tasks = pair[0].routed(task), pair[1].routed(task)
                # No subject counts here, since only a build can tell which adapter fits.
                asked = fingerprint(
                    task.workload_key(), [own.route for own in tasks], threads, names
                )
                match.tasks[asked] = tasks
                questions.append(
                    Question(
                        suite=request.suite.name,
                        case=case.listing,
                        backends=names,
                        threads=threads,
                        asked=asked,
                    )
                )
    return list(matches.values()), questions


def _task(case: Case) -> Task:
    """Two sides cannot take turns quickly in batches of a thousand calls."""
    timing = case.timing.model_copy(update={"min_calls": 1})
    return replace(case, timing=timing).task(EFFORTS["standard"])


def _seconds(match: _Match) -> float:
    """Of one side in a suite's run."""
    estimator = Estimator(match.request.suite.name, match.participants[0].name, match.threads)
    return sum(estimator.seconds(tasks[0]) for tasks in match.tasks.values())


def _match_order(plan: Plan, match: _Match, measuring: bool) -> orders.MatchOrder:
    """Builds and set-ups are planned only for a comparison that the store lacks."""
    lacking = [reuse.as_taken(own[0], None) for own in match.tasks.values()] if measuring else []
    baseline, candidate = (
        plan.worker(match.request, each, plan.lane(match.request, each, match.threads), lacking)
        for each in match.participants
    )
    return orders.MatchOrder(workers=(baseline, candidate), tasks=match.tasks)


def _measure(plan: Plan, pairing: Pairing, matches: list[_Match]) -> Path:
    config, calibrating = plan.requests.config, pairing.kind == "calibrate"
    unpaired, runs = calibrating and config.unpaired, config.runs if calibrating else 1

    def order_of(*, measuring: bool) -> orders.CompareOrder:
        own = tuple(_match_order(plan, match, measuring) for match in matches)
        return orders.CompareOrder(
            method=fingerprint(pairing.kind, Rule(), calibrating and config.budget_s, unpaired),
            place=pairing.place,
            matches=own,
            budget_s=config.budget_s,
            after=plan.after([worker for match in own for worker in match.workers]),
        )

    key = (order := order_of(measuring=False)).key
    folder = WORK / pairing.kind / pairing.profile / f"{key}-{runs}"
    output = plan.timing_receipt(folder, orders.RunsReceipt, order.workers)
    found = [] if output.exists() else reuse.usable_pairs(order)
    unfinished = not calibrating and bool(found) and found[-1].run.out_of_time
    stored = runs if output.exists() else 0 if unfinished else len(found)
    if stored < runs:
        order = order_of(measuring=True)
    rows = sum(len(match.tasks) for match in matches)
    needs = {need for match in order.matches for each in match.workers for need in each.needs()}
    why = f"{rows} rows to measure" if stored < runs else "it is stored"
    if unfinished:
        why = "it goes on from where it ran out of time"
    if calibrating:
        why = f"{max(0, runs - stored)} of {runs} runs to measure"
    labels = " and ".join(dict.fromkeys(side.label for side in pairing.sides))
    plan.jobs[output] = Job(
        f"{pairing.kind.capitalize()} {labels} on {pairing.name}: {why}",
        {"needs": sorted(needs)},
        orders.CalibrateOrder(comparison=order, runs=runs, unpaired=unpaired)
        if calibrating
        else order,
        max(0, runs - stored) * _PAIRS_IN_ROUNDS * sum(map(_seconds, matches)),
    )
    return output
