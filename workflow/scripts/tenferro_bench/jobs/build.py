"""Rule `build`: compiles the Rust worker against a tenferro source."""

from pathlib import Path

from ..model.places import write_atomically
from ..provision.builds import build, record_of
from ..provision.environments import Unavailable
from ..provision.workshop import CompileError
from . import console
from .orders import BuildOrder, BuildReceipt, Trouble, log_path, order_path, shortened, trouble_of


def run(output: Path) -> None:
    order = BuildOrder.model_validate_json(order_path(output).read_bytes())
    recipe, made = order.recipe, order.recipe.provenance()
    trouble = next(filter(None, map(trouble_of, order.setups)), None)
    if not trouble:
        try:
            with log_path(output).open("a+b", buffering=0) as log:
                recipe = build(recipe, log)
            made = record_of(recipe)
        except (Unavailable, CompileError) as error:
            trouble = Trouble.of(error)
            console.say(f"The build failed; cargo's words are in {log_path(output)}")
    if made.broken:
        console.say(f"These families of operations do not compile: {', '.join(made.broken)}")
        broken = {family: shortened(message) for family, message in made.broken.items()}
        made = made.model_copy(update={"broken": broken})
    receipt = BuildReceipt(
        build=made, worker=recipe.worker, subject=recipe.subject, trouble=trouble
    )
    write_atomically(output, receipt.model_dump_json())
