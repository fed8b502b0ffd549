"""Rule `setup_extern`: installs what a build or a suite needs from outside."""

from pathlib import Path

from ..model.places import write_atomically
from ..provision.environments import Unavailable
from ..provision.workshop import CompileError
from . import console
from .orders import SetupOrder, SetupReceipt, Trouble, log_failure, order_path


def run(output: Path) -> None:
    order = SetupOrder.model_validate_json(order_path(output).read_bytes())
    console.say(f"Setting up {order.wanted.about}")
    trouble = None
    try:
        order.wanted.install()
    except (Unavailable, CompileError) as error:
        trouble = Trouble.of(error)
        log_failure(output)
    write_atomically(output, SetupReceipt(trouble=trouble).model_dump_json())
