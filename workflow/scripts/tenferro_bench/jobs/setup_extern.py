"""Rule `setup_extern`: installs what a build or a suite needs from outside."""

from pathlib import Path

from .. import console
from ..model.base import Unavailable
from ..model.places import write_atomically
from ..provision.cargo import CompileError
from ..specs.logs import log_exception
from ..specs.setup import Failure, SetupResult, SetupSpec


def run(log: Path, output: Path, spec: Path) -> None:
    wanted, failure = SetupSpec.read(spec).wanted, None
    console.say(f"Setting up {wanted.about}")
    try:
        wanted.install()
    except (Unavailable, CompileError) as error:
        failure = Failure.of(error)
        log_exception(log)
    write_atomically(output, SetupResult(failure=failure).model_dump_json())
