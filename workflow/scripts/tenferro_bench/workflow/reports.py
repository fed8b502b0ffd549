"""Plans all the jobs behind a report, up to the one that renders it."""

from collections.abc import Sequence
from dataclasses import replace

from ..catalog.config import Config
from ..criterion.request import BenchRequest
from ..model.base import UserError
from ..model.comparison import ComparisonSpec
from ..model.manifest import ReportSpec, known_among
from ..model.reports import Report
from ..model.run import Goal
from ..model.text import distinct
from ..selection.pairing import Pairing, pair_up, pair_up_benches
from ..selection.request import Request
from ..selection.requests import Requests
from ..selection.trials import reasons_to_show
from ..unit_tests.request import Tested, tested
from .graph import Asked, Job, Plan
from .rules.aggregate import AggregateSpec, LaneSpec, plan_manifest
from .rules.aggregate_pairs import AggregatePairsSpec, with_questions
from .rules.allocate import plan_allocation
from .rules.compare import bench_pairs_of, gate_of, pairs_of
from .rules.explain import explain_spec, plan_explanation
from .rules.measure import lanes_of
from .rules.render import plan_rendering
from .rules.unit_tests import plan_unit_tests
from .timing import TimingJob, plan_timing


def plan_report(plan: Plan, report: Report) -> Job:
    """Refuses a report whose settings belong at another path."""
    asked = plan.asked.get(report) or asked_at(plan.requests, report)
    right = replace(asked.report, trial=asked.report.trial or report.trial)
    if report != right:
        why = "is not where this report goes"
        if asked.trial and not report.trial:
            why = f"is for published results, and this is a trial: {'; '.join(asked.trial)}"
        raise UserError(f"{report.page} {why}. Ask for {right.page} instead.")
    return plan_asked(plan, asked, trial=report.trial)


def asked_at(requests: Requests, report: Report) -> Asked:
    """What a path asks for. The config comes before it, since a path cannot name every source."""
    config, kind, profile = requests.config, report.kind, report.profile
    if kind == "unit-tests":
        return tested(requests, profile, config.candidate or report.name, trial=report.trial)
    if kind in ("suite", "matrix"):
        request = requests.request(profile, report.name)
        if not (request.cases and request.backends):
            raise requests.nothing_left(report.name)
        return request.as_matrix() if kind == "matrix" else request
    labels = zip([config.baseline, config.candidate], report.sides.split("..", 1), strict=False)
    sides = [typed or label for typed, label in labels]
    if report.is_of_benches:
        patterns = config.bench or [name.partition("/")[2] for name in report.suites]
        return pair_up_benches(requests, kind, profile, sides, patterns)
    return pair_up(requests, kind, profile, sides, config.suites or report.suites)


def plan_asked(plan: Plan, asked: Asked, *, trial: bool) -> Job:
    """Any report may be asked for as a `trial`."""
    if isinstance(asked, Tested):
        return plan_unit_tests(plan, asked)
    report = replace(asked.report, trial=trial or asked.report.trial)
    if isinstance(asked, Request):
        return plan_rendering(plan, report, _plan_suite(plan, asked, report))
    return plan_rendering(plan, report, _plan_comparison(plan, asked, report))


def outline_of(config: Config, request: Request, report: Report) -> ReportSpec:
    suite = request.suite
    names = [backend.name for backend in request.backends]
    optional = {name for name, backend in config.all_backends().items() if backend.optional}
    optional -= {*config.require, *(config.backends or ())}
    rows = {(name, case.listing.id) for name in names for case in request.cases}
    return ReportSpec(
        path=report.page.as_posix(),
        profile=request.profile,
        suite=suite.name,
        title=suite.title,
        about=suite.about,
        sections=suite.sections,
        routes=suite.routes,
        cases=tuple(case.listing for case in request.cases),
        headings=suite.headings,
        backends=tuple(names),
        optional=tuple(name for name in names if name in optional),
        trial=reasons_to_show(report, request.trial),
        notes=request.notes,
        covered=(request.covered,),
        known_failures=known_among(config.known_failures, rows),
    )


def _plan_suite(plan: Plan, request: Request, report: Report) -> Job:
    config = plan.requests.config
    goal = Goal(precision=config.precision / 100, budget_s=config.budget_s)
    plain = not request.matrix
    lanes, jobs = lanes_of(plan, request, goal if config.paired and plain else None, floors=plain)
    joining = AggregateSpec(report=outline_of(config, request, report), lanes=tuple(lanes))
    return plan_manifest(plan, "aggregate", report, joining, _plan_times(plan, report, jobs))


def _plan_comparison(plan: Plan, asked: Pairing | BenchRequest, report: Report) -> Job:
    config = plan.requests.config
    spec = ComparisonSpec(
        path=report.page.as_posix(),
        profile=report.profile,
        sides=(asked.labels[0], asked.labels[-1]),
        suites=(),
        questions=(),
        trial=reasons_to_show(report, asked.trial),
        known_failures=config.known_failures,
        gate=gate_of(plan, report),
    )
    references: list[LaneSpec] = []
    if isinstance(asked, BenchRequest):
        jobs = [bench_pairs_of(plan, asked, report)]
    else:
        questions, paired = pairs_of(plan, asked, report)
        of_suites = {
            "reference": config.reference if report.kind == "compare" else None,
            "notes": tuple(distinct(note for each in asked.suites for note in each.notes)),
            "covered": tuple(each.request.covered for each in asked.suites),
        }
        spec, jobs = with_questions(spec.model_copy(update=of_suites), questions), [paired]
        for request in (each.reference for each in asked.suites if each.reference):
            lanes, own = lanes_of(plan, request)
            references += (_with_named_references(lane, request) for lane in lanes)
            jobs += own
    explaining, needs = explain_spec(plan, report, asked), _plan_times(plan, report, jobs)
    if explaining:
        needs.append(plan_explanation(plan, report, explaining, needs[0]))
    joining = AggregatePairsSpec(
        report=spec, references=tuple(references), explained=explaining and needs[-1].output
    )
    return plan_manifest(plan, "aggregate_pairs", report, joining, needs)


def _plan_times(plan: Plan, report: Report, jobs: Sequence[TimingJob]) -> list[Job]:
    """Returns the jobs whose outputs have these jobs' results, in order."""
    missing = jobs[0].workers[0].machine.failure
    if missing and not report.hidden_folder and report.page.exists():
        raise UserError(
            f"{report.page} is published, and this host cannot measure it: {missing.reason}. "
            "Run it where the card is; on a cluster, add --slurm or --profile profiles/slurm"
        )
    if plan.requests.cluster:
        return [plan_allocation(plan, report, jobs)]
    return [plan_timing(plan, each.rule, each.wildcards, [each]) for each in jobs]


def _with_named_references(lane: LaneSpec, request: Request) -> LaneSpec:
    """If case A has `reference_for: B`, then A's row is the reference that is shown for B."""
    listings = (case.listing for case in request.cases if case.listing.id in lane.keys)
    named = {case.reference_for: lane.keys[case.id] for case in listings if case.reference_for}
    return lane.model_copy(update={"keys": lane.keys | named})
