"""Rule `setup_extern`: installs what a build or a suite needs from outside."""

from pathlib import Path

from .. import console
from ..model.base import Unavailable
from ..model.places import write_atomically
from ..provision.build_directory import CompileError
from .orders import Failure, SetupOrder, SetupReceipt, log_failure, order_path


def run(output: Path) -> None:
    order = SetupOrder.model_validate_json(order_path(output).read_bytes())
    console.say(f"Setting up {order.wanted.about}")
    failure = None
    try:
        order.wanted.install()
    except (Unavailable, CompileError) as error:
        failure = Failure.of(error)
        log_failure(output)
    write_atomically(output, SetupReceipt(failure=failure).model_dump_json())
