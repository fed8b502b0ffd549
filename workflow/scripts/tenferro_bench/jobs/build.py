"""Rule `build`: compiles the Rust worker against a tenferro source."""

from pathlib import Path

from ..model.places import cache, write_atomically
from ..provision.builds import build
from ..provision.environments import Unavailable
from ..provision.workshop import CompileError
from . import console
from .orders import BuildOrder, BuildReceipt, Trouble, log_path, order_path, trouble_of

_LONGEST_REASON = 1000


def run(output: Path) -> None:
    order = BuildOrder.model_validate_json(order_path(output).read_bytes())
    recipe, made = order.recipe, order.recipe.provenance()
    trouble = next(filter(None, map(trouble_of, order.setups)), None)
    if not trouble:
        try:
            with log_path(output).open("a+b", buffering=0) as log:
                made = build(recipe, log)
        except Unavailable as error:
            trouble = Trouble(status="unavailable", reason=_reason(error))
        except CompileError as error:
            trouble = Trouble(status="failed", reason=f"the build failed: {_reason(error)}")
            console.say(f"The build failed; cargo's words are in {log_path(output)}")
    if made.broken:
        console.say(f"These families of operations do not compile: {', '.join(made.broken)}")
        broken = {family: _reason(message) for family, message in made.broken.items()}
        made = made.model_copy(update={"broken": broken})
    receipt = BuildReceipt(build=made, worker=recipe.worker, trouble=trouble)
    write_atomically(output, receipt.model_dump_json())


def _reason(error: object) -> str:
    return str(error).replace(str(cache()), "<cache>")[:_LONGEST_REASON]
