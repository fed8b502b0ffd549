"""Rule `build`: compiles the Rust worker against a tenferro source."""

from pathlib import Path

from .. import console
from ..model.base import Unavailable
from ..model.places import write_atomically
from ..provision.build_directory import CompileError
from ..provision.builds import build, record_of
from .orders import BuildOrder, BuildReceipt, Failure, failure_of, log_path, order_path, shortened


def run(output: Path) -> None:
    order = BuildOrder.model_validate_json(order_path(output).read_bytes())
    recipe, made = order.recipe, order.recipe.provenance()
    failure = next(filter(None, map(failure_of, order.setups)), None)
    if not failure:
        try:
            with log_path(output).open("a+b", buffering=0) as log:
                recipe = build(recipe, log)
            made = record_of(recipe)
        except (Unavailable, CompileError) as error:
            failure = Failure.of(error)
            console.say(f"The build failed; cargo's words are in {log_path(output)}")
    if made.broken:
        console.say(f"These families of operations do not compile: {', '.join(made.broken)}")
        broken = {family: shortened(message) for family, message in made.broken.items()}
        made = made.model_copy(update={"broken": broken})
    receipt = BuildReceipt(
        build=made, worker=recipe.worker, subject=recipe.subject, failure=failure
    )
    write_atomically(output, receipt.model_dump_json())
