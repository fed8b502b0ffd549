"""Rule `unit_tests`: runs a subject's own tests. Their failure is its result, and not its own."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

import yaml

from .. import console
from ..host.children import supervised
from ..measure.process import inherited_variables
from ..model.base import Unavailable
from ..model.places import write_atomically
from ..model.public import public_command, public_host, public_text, secrets_in
from ..model.run import timestamp
from ..model.unit_tests import UnitTests
from ..provision import own_tests
from ..provision.build_directory import CompileError, hold_build_directory
from ..store.checksums import with_checksum
from .orders import Failure, UnitTestsOrder, failure_of, log_path, order_path

_LONGEST_LOG = 1 << 20


def run(output: Path) -> None:
    order = UnitTestsOrder.model_validate_json(order_path(output).read_bytes())
    console.say(f"Running the unit tests of {order.side}; their output goes to {log_path(output)}")
    started, log = timestamp(), log_path(output)
    log.write_bytes(b"")
    flags = order.recipe.flags if order.recipe else ()
    secrets = secrets_in(order.side, order.env, order.command, flags)
    failure = next(filter(None, map(failure_of, order.setups)), None) or _test(order, log)
    record = UnitTests(
        format=1,
        timestamp=started,
        side=order.side,
        command=public_command(order.command, order.host.key),
        host=public_host(order.host),
        status=failure.status if failure else "passed",
        reason=public_text(failure.reason, secrets) if failure else "",
    )
    about = yaml.safe_dump(
        with_checksum(record.model_dump(mode="json")), sort_keys=False, allow_unicode=True
    )
    write_atomically(output.with_suffix(".yaml"), about)
    write_atomically(
        output, _end_of(public_text(log.read_text(encoding="utf-8", errors="replace"), secrets))
    )


def _test(order: UnitTestsOrder, log_file: Path) -> Failure | None:
    # Their output is published, so they get no more of the caller's variables than a worker does.
    folder, env = Path(), inherited_variables() | order.env
    held = ExitStack()
    try:
        if order.recipe:
            held.enter_context(hold_build_directory(order.recipe.build_directory))
            folder = own_tests.workspace_of(order.recipe)
            env = own_tests.environment_of(order.recipe, folder)
        with log_file.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with supervised(order.command, cwd=folder, env=env, **streams) as tests:
                status = tests.wait()
    except (Unavailable, CompileError) as error:
        return Failure.of(error)
    except (FileNotFoundError, PermissionError) as error:
        reason = f"cannot start {order.command[0]}: {error.strerror}"
        return Failure(status="unavailable", reason=reason)
    finally:
        held.close()
    return Failure(status="failed", reason=f"they ended with status {status}") if status else None


def _end_of(text: str) -> str:
    """That is where a test runner sums up."""
    return (
        text if len(text) <= _LONGEST_LOG else f"[The start is left out.]\n{text[-_LONGEST_LOG:]}"
    )
