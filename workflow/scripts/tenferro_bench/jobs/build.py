"""Rule `build`: compiles the Rust worker against a tenferro source."""

from pathlib import Path

from .. import console
from ..model.base import Unavailable
from ..model.places import write_atomically
from ..provision.builds import build, record_of
from ..provision.cargo import CompileError
from ..provision.recipe import Recipe
from ..specs.setup import BuildResult, Failure, failure_in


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
