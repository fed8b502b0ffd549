"""Rule `unit_tests`: runs a side's own tests. The job succeeds even if the tests fail."""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import yaml

from .. import console
from ..host.children import inherited_variables, supervised
from ..model.base import Stop, Unavailable
from ..model.places import as_typed, write_atomically
from ..model.public import public_command, public_host, public_reason, public_text, secrets_in
from ..model.run import timestamp
from ..model.unit_tests import UnitTests
from ..provision import own_tests
from ..provision.builds import clear_the_host
from ..provision.cargo import CompileError
from ..specs.setup import Failure, UnitTestsSpec, failure_in
from ..store.checksums import with_checksum

_LONGEST_LOG = 1 << 20


def run(log: Path, output: Path, spec_file: Path, *setups: Path) -> None:
    spec, started = UnitTestsSpec.read(spec_file), timestamp()
    console.say(f"Running the unit tests of {spec.side}; their output goes to {log}")
    log.write_bytes(b"")
    flags = spec.recipe.flags if spec.recipe else ()
    secrets = secrets_in(spec.side, spec.env, (*spec.command, *spec.worker_command[1:]), flags)
    failure = failure_in(*setups) or _test(spec, log)
    if failure and failure.status == "unavailable" and spec.replaces:
        raise Stop(f"{spec.replaces} stays as it is, because {failure.reason}")
    status: Literal["passed", "failed", "unavailable"] = "passed"
    if failure:
        status = "failed" if failure.status == "failed" else "unavailable"
    record = UnitTests(
        format=1,
        timestamp=started,
        side=spec.side,
        command=public_command(spec.command, spec.salt),
        host=public_host(spec.host, spec.salt),
        status=status,
        reason=public_reason(failure.reason, secrets) if failure else "",
    )
    about = yaml.safe_dump(
        with_checksum(record.model_dump(mode="json")), sort_keys=False, allow_unicode=True
    )
    write_atomically(output.with_suffix(".yaml"), about)
    printed = log.read_text(encoding="utf-8", errors="replace")
    write_atomically(output, _end_of(public_text(printed, secrets)))


def _test(spec: UnitTestsSpec, log_file: Path) -> Failure | None:
    # Their output is published, so they get no more of the caller's variables than a worker does.
    folder, env = as_typed("."), inherited_variables() | spec.env
    held = ExitStack()
    try:
        if spec.recipe:
            folder = held.enter_context(own_tests.laid_out(spec.recipe))
            env = own_tests.environment_of(spec.recipe, folder)
        with log_file.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with supervised(spec.command, cwd=folder, env=env, **streams) as tests:
                status = tests.wait()
        if status and (recipe := spec.recipe):
            clear_the_host(recipe.toolchain, recipe.flags, recipe.build_directory, "")
    except (Unavailable, CompileError) as error:
        return Failure.of(error)
    except (FileNotFoundError, PermissionError) as error:
        reason = f"cannot start {spec.command[0]}: {error.strerror}"
        return Failure(status="unavailable", reason=reason)
    finally:
        held.close()
    return Failure(status="failed", reason=f"they ended with status {status}") if status else None


def _end_of(text: str) -> str:
    """A long log keeps its end, where a test runner sums up."""
    if len(text) <= _LONGEST_LOG:
        return text
    return f"[The start is left out.]\n{text[-_LONGEST_LOG:]}"
