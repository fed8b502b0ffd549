"""Rule `build`: compiles the Rust worker against a tenferro source."""

from collections.abc import Sequence
from pathlib import Path

from ... import console
from ...build.builds import build, record_of
from ...build.cargo import CompileError
from ...build.recipe import Recipe
from ...build.results import BuildResult, Failure, failure_in
from ...measure.specs import WorkerSpec
from ...model.base import Unavailable
from ...model.places import write_atomically
from ...model.task import Task
from ...selection.backends import ResolvedBackend
from .. import estimate
from ..graph import Job, Plan, Work
from .setup_extern import downloads_of, plan_setups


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

    def uses(result: Path) -> list[Path]:
        return [recipe.build_directory, BuildResult.read(result).worker]

    size = 0 if recipe.built else 4 if recipe.cold else 1
    return plan.add(job, Work(about, recipe, setups, estimate.build_seconds(recipe), size, uses))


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


def run(log: Path, output: Path, spec: Path, *setups: Path) -> None:
    recipe = Recipe.read(spec)
    made, failure = recipe.provenance(), failure_in(*setups)
    if not failure:
        try:
            with log.open("a+b", buffering=0) as file:
                recipe = build(recipe, file)
            made = record_of(recipe)
        except (Unavailable, CompileError) as error:
            failure = Failure.of(error)
            console.say(f"The build failed; cargo's output is in {log}")
    if made.broken:
        console.say(f"These families of operations do not compile: {', '.join(made.broken)}")
    result = BuildResult(build=made, worker=recipe.worker, subject=recipe.subject, failure=failure)
    write_atomically(output, result.model_dump_json())
