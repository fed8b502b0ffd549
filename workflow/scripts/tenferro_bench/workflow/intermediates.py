"""Plans a file under work/ that was asked for by itself, from the wildcards in its path."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from ..catalog.config import Target
from ..catalog.spelling import unknown
from ..criterion.request import BenchRequest
from ..model.base import UserError
from ..model.places import LOCAL_PROFILE
from ..model.reports import Kind, Report
from ..selection.sides import side_of
from .graph import Job, Plan
from .reports import asked_at, plan_asked
from .rules.build import plan_build
from .rules.build_benches import plan_bench_builds
from .rules.confirm import plan_confirmation
from .rules.setup_extern import downloads_of, plan_setup


def plan_towards(plan: Plan, asked: Job) -> Job:
    """Raises UserError, with the right path where there is one, if today's plan lacks the job."""
    problems = []
    for step in _steps(plan, asked):
        try:
            step()
        except UserError as error:
            problems.append(f" ({error})")
        if asked.output in plan.jobs:
            return plan.jobs[asked.output]
    if alike := [job.output for job in plan.jobs.values() if _is_alike(job, asked)]:
        raise UserError(f"{asked.output} is not the present result. Ask for {alike[0]} instead.")
    why = problems[0] if problems and not plan.jobs else ""
    raise UserError(f"no job makes {asked.output}{why}; `snakemake -n REPORT` shows the paths")


def _is_alike(job: Job, asked: Job) -> bool:
    named = asked.wildcards.keys() - {"key", "attempt", "templates"}
    return job.rule == asked.rule and all(job.wildcards[n] == asked.wildcards[n] for n in named)


def _steps(plan: Plan, asked: Job) -> Iterator[Callable[[], object]]:
    """Each step plans something that may need the job."""
    requests, named = plan.requests, asked.wildcards
    area, _, profile = (named.get("area") or named.get("profile", "")).rpartition("/")
    profile, _, label = profile.partition("+")
    if asked.rule in ("setup_extern", "build"):
        yield from (partial(plan_setup, plan, each) for each in downloads_of(requests.config))
        sources = [None, named["source"]] if asked.rule == "build" else [None]
        for choice in itertools.product(
            sources, requests.config.targets.values(), requests.config.all_backends()
        ):
            yield partial(_plan_backend, plan, *choice)
    elif asked.rule == "build_benches":
        report = Report("compare", LOCAL_PROFILE, named["suites"], named["sides"])
        yield partial(_plan_bench_builds, plan, report)
    elif asked.rule == "confirm":
        yield partial(plan_confirmation, plan, profile)
    elif "suite" in named:
        for backend, matrix in [(None, False), (None, True), (named.get("backend"), False)]:
            yield partial(_plan_suite, plan, profile, named["suite"], backend, matrix, bool(area))
    else:
        kind = cast(Kind, named.get("kind", asked.rule.replace("_", "-")))
        name, sides = named.get("suites") or named["side"], named.get("sides", "")
        report = Report(kind, profile, name, sides, bool(area), label)
        yield lambda: plan_asked(plan, asked_at(requests, report), trial=report.trial)


def _plan_backend(plan: Plan, side: str | None, target: Target, name: str) -> None:
    source = side and side_of(side, plan.requests.config).source
    backend = plan.requests.backends.resolve(name, target, source)
    toolchain = backend.recipe.toolchain.environment if backend.recipe else None
    for wanted in filter(None, [backend.environment, toolchain]):
        plan_setup(plan, wanted)
    if backend.recipe:
        plan_build(plan, backend.recipe)


def _plan_bench_builds(plan: Plan, report: Report) -> None:
    for each in plan.asked.values() or [asked_at(plan.requests, report)]:
        if isinstance(each, BenchRequest):
            plan_bench_builds(plan, each)


def _plan_suite(
    plan: Plan, profile: str, suite: str, backend: str | None, matrix: bool, trial: bool
) -> None:
    if backend and (problem := unknown("backend", [backend], plan.requests.config.all_backends())):
        raise UserError(problem)
    request = plan.requests.request(profile, suite, backend=backend)
    if request.cases and request.backends:
        plan_asked(plan, request.as_matrix() if matrix else request, trial=trial)
