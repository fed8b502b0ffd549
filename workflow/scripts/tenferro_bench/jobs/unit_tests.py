"""Rule `unit_tests`: runs a subject's own tests. Their failure is its result, and not its own."""

import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import yaml

from ..model.places import cache, write_atomically
from ..model.run import timestamp
from ..model.unit_tests import UnitTests
from ..provision import own_tests
from ..provision.environments import Unavailable
from ..provision.tether import tethered
from ..provision.workshop import CompileError, hold_workshop
from . import console
from .orders import Trouble, UnitTestsOrder, log_path, order_path, trouble_of

_LONGEST_LOG = 1 << 20
_REGISTRY = re.compile(r"\S*/registry/src/[^/\s]+|(?<=\(registry `)[^`]+")


def run(output: Path) -> None:
    order = UnitTestsOrder.model_validate_json(order_path(output).read_bytes())
    console.say(f"Running the unit tests of {order.side}; their output goes to {log_path(output)}")
    started, log = timestamp(), log_path(output)
    log.write_bytes(b"")
    trouble = next(filter(None, map(trouble_of, order.setups)), None) or _test(order, log)
    record = UnitTests(
        format=1,
        timestamp=started,
        side=order.side,
        command=order.command,
        host=order.host,
        status=trouble.status if trouble else "passed",
        reason=trouble.reason if trouble else "",
    )
    about = yaml.safe_dump(record.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    write_atomically(output.with_suffix(".yaml"), about)
    write_atomically(output, _publishable(log.read_text(encoding="utf-8", errors="replace")))


def _test(order: UnitTestsOrder, log_file: Path) -> Trouble | None:
    folder, env = Path(), dict(os.environ)
    held = ExitStack()
    try:
        if order.recipe:
            held.enter_context(hold_workshop(order.recipe.workshop))
            folder, env = (
                own_tests.workspace_of(order.recipe),
                own_tests.environment_of(order.recipe),
            )
        with log_file.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with tethered(order.command, cwd=folder, env=env, **streams) as tests:
                status = tests.wait()
    except (Unavailable, CompileError) as error:
        return Trouble.of(error)
    except (FileNotFoundError, PermissionError) as error:
        reason = f"cannot start {order.command[0]}: {error.strerror}"
        return Trouble(status="unavailable", reason=reason)
    finally:
        held.close()
    return Trouble(status="failed", reason=f"they ended with status {status}") if status else None


def _publishable(log: str) -> str:
    """Its end, where a test runner sums up, without the names of this machine's folders."""
    text = _REGISTRY.sub("<registry>", log).replace(str(cache()), "<cache>")
    text = text.replace(f"{Path.cwd()}/", "")
    return (
        text if len(text) <= _LONGEST_LOG else f"[The start is left out.]\n{text[-_LONGEST_LOG:]}"
    )
