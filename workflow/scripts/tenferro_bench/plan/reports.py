"""Plans all the jobs behind a report, up to the one that renders it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..catalog.config import Config
from ..model.base import Record, UserError
from ..model.comparison import ComparisonSpec
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.manifest import ReportSpec, known_among
from ..model.places import PACKAGE
from ..model.reports import Report
from ..model.run import Goal
from ..selection.benches import BenchRequest, bench_request
from ..selection.pairing import Pairing, pair_up
from ..selection.request import Request
from ..selection.requests import Requests
from ..selection.trials import reasons_to_show
from ..selection.unit_tests import tested
from ..specs.explain import ExplainSpec
from ..specs.reports import AggregatePairsSpec, AggregateSpec, LaneSpec
from ..specs.timing import read_results
from ..store.manifests import runs_behind
from .benches import bench_pairs_of
from .comparisons import gate_of, pairs_of
from .explanations import explain_spec, plan_explanation, recipes_of
from .lanes import lanes_of
from .plan import Job, Plan, Work
from .timing import TimingJob, plan_timing
from .unit_tests import plan_unit_tests

_RENDERING_CODE = ("analysis", "views", "report")
_RENDER_RULES = {
    "suite": "render",
    "matrix": "render_matrix",
    "compare": "render_comparison",
    "calibrate": "render_calibration",
    "explain": "render_explanation",
}


def plan_report(plan: Plan, report: Report) -> Job:
    """Refuses a report whose settings belong at another path."""
    requests, config = plan.requests, plan.requests.config
    if report.kind == "unit-tests":
        side = config.candidate or report.name
        subject = tested(requests, report.profile, side, trial=report.trial)
        _require(report, subject.report, ())
        return plan_unit_tests(plan, subject)
    if report.kind in ("suite", "matrix"):
        request = requests.request(report.profile, report.name)
        if not (request.cases and request.backends):
            raise requests.nothing_left(report.name)
        request = request.as_matrix() if report.kind == "matrix" else request
        _require(report, request.report, request.trial)
        return plan_suite(plan, request, report)
    if report.is_of_benches:
        benches = benches_of(requests, report)
        _require(report, benches.report(report.kind), benches.trial)
        return plan_benches(plan, benches, report)
    pairing = pairing_of(requests, report)
    _require(report, pairing.report, pairing.trial)
    return plan_comparison(plan, pairing, report)


def _sides_of(config: Config, report: Report) -> list[str]:
    """The config's sides come before the path's, since a path cannot name every source."""
    labels = report.sides.split("..", 1)
    return [
        typed or label
        for typed, label in zip([config.baseline, config.candidate], labels, strict=False)
    ]


def pairing_of(requests: Requests, report: Report) -> Pairing:
    sides = _sides_of(requests.config, report)
    suites = requests.config.suites or report.suites
    return pair_up(requests, report.kind, report.profile, (sides[0], sides[-1]), suites)


def benches_of(requests: Requests, report: Report) -> BenchRequest:
    patterns = requests.config.bench or [name.partition("/")[2] for name in report.suites]
    return bench_request(requests, report.profile, _sides_of(requests.config, report), patterns)


def _require(asked: Report, own: Report, reasons: Sequence[str]) -> None:
    right = replace(own, trial=own.trial or asked.trial)
    if asked != right:
        why = "is not where this report goes"
        if reasons and not asked.trial:
            why = f"is for published results, and this is a trial: {'; '.join(reasons)}"
        raise UserError(f"{asked.page} {why}. Ask for {right.page} instead.")


def plan_suite(plan: Plan, request: Request, report: Report) -> Job:
    config, suite = plan.requests.config, request.suite
    names = [backend.name for backend in request.backends]
    optional = {name for name, backend in config.all_backends().items() if backend.optional}
    optional -= {*config.require, *(config.backends or ())}
    rows = {(name, case.listing.id) for name in names for case in request.cases}
    spec = ReportSpec(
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
    goal = Goal(precision=config.precision / 100, budget_s=config.budget_s)
    lanes, jobs = lanes_of(plan, request, goal if config.paired and not request.matrix else None)
    wildcards = {"area": report.area, "suite": report.name}
    joining = AggregateSpec(report=spec, lanes=tuple(lanes))
    return _plan_rendering(
        plan, report, "aggregate", wildcards, joining, plan_timing(plan, report, jobs)
    )


def plan_comparison(plan: Plan, pairing: Pairing, report: Report) -> Job:
    config, (questions, paired) = plan.requests.config, pairs_of(plan, pairing)
    rows = {(question.backends[1], question.case.id) for question in questions}
    spec = ComparisonSpec(
        path=report.page.as_posix(),
        profile=pairing.profile,
        sides=(pairing.sides[0].label, pairing.sides[1].label),
        suites=tuple(each.request.suite.name for each in pairing.suites),
        questions=tuple(questions),
        reference=config.reference if report.kind == "compare" else None,
        trial=reasons_to_show(report, pairing.trial),
        notes=tuple(dict.fromkeys(note for each in pairing.suites for note in each.notes)),
        known_failures=known_among(config.known_failures, rows),
        covered=tuple(each.request.covered for each in pairing.suites),
        gate=gate_of(plan, report).among([each.case for each in questions]),
    )
    references: list[LaneSpec] = []
    jobs = [paired]
    for request in (each.reference for each in pairing.suites if each.reference):
        lanes, own = lanes_of(plan, request)
        references += (_with_named_references(lane, request) for lane in lanes)
        jobs += own
    joining = AggregatePairsSpec(report=spec, references=tuple(references))
    return _plan_pairs(plan, report, joining, jobs, explain_spec(plan, report, recipes_of(pairing)))


def plan_benches(plan: Plan, request: BenchRequest, report: Report) -> Job:
    spec = ComparisonSpec(
        path=report.page.as_posix(),
        profile=report.profile,
        sides=(request.labels[0], request.labels[-1]),
        suites=(),
        questions=(),
        trial=reasons_to_show(report, request.trial),
        known_failures=plan.requests.config.known_failures,
        gate=gate_of(plan, report),
    )
    jobs = [bench_pairs_of(plan, request, report)]
    explaining = explain_spec(plan, report, benches=request.spec)
    return _plan_pairs(plan, report, AggregatePairsSpec(report=spec), jobs, explaining)


def _plan_pairs(
    plan: Plan,
    report: Report,
    spec: AggregatePairsSpec,
    timing: Sequence[TimingJob],
    explaining: ExplainSpec | None,
) -> Job:
    needs = plan_timing(plan, report, timing)
    if explaining:
        needs.append(plan_explanation(plan, report, explaining, needs[0]))
        spec = spec.model_copy(update={"explained": needs[-1].output})
    wildcards = {
        "area": report.area,
        "kind": report.kind,
        "sides": report.sides,
        "suites": report.name,
    }
    return _plan_rendering(plan, report, "aggregate_pairs", wildcards, spec, needs)


def _with_named_references(lane: LaneSpec, request: Request) -> LaneSpec:
    """If case A has `reference_for: B`, then A's row is the reference that is shown for B."""
    listings = (case.listing for case in request.cases if case.listing.id in lane.keys)
    named = {case.reference_for: lane.keys[case.id] for case in listings if case.reference_for}
    return lane.model_copy(update={"keys": lane.keys | named})


def _plan_rendering(
    plan: Plan,
    report: Report,
    rule: str,
    wildcards: dict[str, str],
    spec: Record,
    needs: Sequence[Job],
) -> Job:
    key = fingerprint(spec, [str(need.output) for need in needs])
    measured = not any(need.pending for need in needs)

    def holds(path: Path) -> bool:
        """A result can be made again under its old path, so the manifest's runs are checked."""
        if not measured or report.kind == "calibrate":
            return measured
        results = read_results(*(need.output for need in needs if need.rule != "explain"))
        return {run for each in results for run in each.checksums} == set(runs_behind(report, path))

    why = "its cases or their labels are new" if measured else "its rows are listed anew"
    manifest = plan.add(
        plan.attempt(rule, holds, **wildcards, key=key),
        Work(f"Join the rows of {report.page} to its cases, because {why}", spec, needs),
    )
    code = fingerprint([folder_fingerprints(PACKAGE / part) for part in _RENDERING_CODE])
    why = "its manifest is new" if manifest.pending else "these templates have not rendered it"
    page = Job(_RENDER_RULES[report.kind], {**manifest.wildcards, "templates": code})
    return plan.add(page, Work(f"Render {report.page}, because {why}", None, [manifest]))
