"""Plans set-ups and builds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..catalog.config import Config
from ..model.task import Task
from ..provision.public import Download
from ..provision.recipe import Recipe
from ..selection.backends import ResolvedBackend
from ..specs.setup import BuildResult, Installable, SetupSpec, failure_in
from ..specs.workers import WorkerSpec
from . import estimate
from .plan import Job, Plan, Work


def plan_setup(plan: Plan, wanted: Installable) -> Job:
    def holds(result: Path) -> bool:
        return wanted.installed and not failure_in(result)

    about = f"Set up {wanted.about}, because it is not in the cache"
    work = Work(about, SetupSpec(wanted=wanted), seconds=estimate.setup_seconds(wanted))
    return plan.add(plan.attempt("setup_extern", holds, name=wanted.key), work)


def plan_setups(plan: Plan, wanted: Iterable[Installable | None]) -> list[Job]:
    """Only for what is not installed, or was forced."""
    return [
        plan_setup(plan, each)
        for each in filter(None, wanted)
        if not each.installed or plan.forcing.covers("setup_extern", {"name": each.key})
    ]


def plan_build(plan: Plan, recipe: Recipe) -> Job:
    source = recipe.resolved.source

    def holds(path: Path) -> bool:
        result = BuildResult.read(path)
        same_place = (result.worker, result.build.source.origin) == (recipe.worker, source.origin)
        return recipe.built and same_place and not result.failure

    features = recipe.features if recipe.optimised else (*recipe.features, "unoptimised")
    named = source.describe() if source.release else f"{source.describe()} of {source.origin}"
    cost = "it is not in the cache, and "
    cost += "the first build is long" if recipe.cold else "its dependencies are compiled already"
    why = "it is in the cache, so it is only looked up" if recipe.built else cost
    job = plan.attempt(
        "build", holds, source=source.label, features="+".join(features), key=recipe.key
    )
    about = f"Build tenferro {named} [{', '.join(features)}]: {why}"
    needed = recipe.environments()
    setups = plan_setups(plan, needed)
    if (compiler := recipe.toolchain.environment) not in needed:
        setups += (setup for setup in plan_setups(plan, [compiler]) if setup.forced)
    return plan.add(job, Work(about, recipe, setups, estimate.build_seconds(recipe)))


def plan_needs(
    plan: Plan, worker: WorkerSpec, backend: ResolvedBackend, tasks: Sequence[Task]
) -> tuple[WorkerSpec, list[Job]]:
    """Plans what a worker needs before it can measure these tasks, and tells it where that is."""
    if not tasks or worker.machine.failure:
        return worker, []
    jobs: dict[str, Job] = {}
    if backend.recipe:
        jobs["build"] = plan_build(plan, backend.recipe)
    elif found := plan_setups(plan, [backend.environment]):
        jobs["setup"] = found[0]
    unread = {task.instance.content for task in tasks if task.instance}
    for download in downloads_of(plan.requests.config):
        wanted = unread.intersection(download.pins.files.values())
        if wanted and (found := plan_setups(plan, [download])):
            jobs["download"] = found[0]
    outputs = {name: job.output for name, job in jobs.items()}
    return worker.model_copy(update=outputs), list(jobs.values())


def downloads_of(config: Config) -> list[Download]:
    pinned = (config.public_instances, config.public_trees)
    return [Download(kind="instances", pins=pins) for pins in pinned if pins]
