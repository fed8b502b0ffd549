"""Runs a side's own tests, for tenferro in its source."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import yaml

from .. import console
from ..build import releases
from ..build.builds import clear_the_host
from ..build.cargo import Cargo, CompileError
from ..build.cargo_settings import cargo_environment
from ..build.recipe import Recipe
from ..build.results import Failure
from ..build.shared_folder import SharedFolder, hold_build_directory
from ..host.children import inherited_variables, supervised
from ..model.base import Record, Stop, Unavailable
from ..model.places import as_typed, write_atomically
from ..model.public import public_command, public_host, public_reason, public_text, secrets_in
from ..model.run import Host, timestamp
from ..store.checksums import with_checksum
from .record import UnitTests

_NEED_THE_REPOSITORY = {
    "crates/tenferro-cpu/src/backend/tests.rs": "cpu_tensor_kernel_parallel_features_are_wired",
}
"""Tests that read the workspace's own manifest, which no released crate holds."""


class UnitTestsSpec(Record):
    side: str
    command: tuple[str, ...]
    recipe: Recipe | None
    """For tenferro, whose command runs in its source."""
    worker_command: tuple[str, ...]
    replaces: Path | None
    """The published outcome, if there is one to lose."""
    host: Host
    salt: str
    env: dict[str, str]


_LONGEST_LOG = 1 << 20


def run_tests(spec: UnitTestsSpec, log: Path, output: Path, failure: Failure | None) -> None:
    """`failure` is that of their set-up. The output is kept whether they pass or not."""
    started = timestamp()
    console.say(f"Running the unit tests of {spec.side}; their output goes to {log}")
    log.write_bytes(b"")
    flags = spec.recipe.flags if spec.recipe else ()
    secrets = secrets_in(spec.side, spec.env, (*spec.command, *spec.worker_command[1:]), flags)
    failure = failure or _test(spec, log)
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
            folder = held.enter_context(_laid_out(spec.recipe))
            env = _environment_of(spec.recipe, folder)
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


@contextmanager
def _laid_out(recipe: Recipe) -> Iterator[Path]:
    """Gives the workspace. Raises Unavailable or CompileError.

    It has a folder of its own, since a bench's holds a stand-in for criterion.
    """
    with hold_build_directory(recipe.build_directory):
        tree = releases.tree_of(recipe.resolved, recipe.toolchain, recipe.build_directory)
        files = tree.files() if recipe.resolved.source.release else {}
        # Their failure would say nothing of tenferro. The log lists them, with this reason.
        mark = '#[ignore = "it reads a file of the repository, which a release lacks"]'
        edited = {
            file: tree.read(files[file]).decode().replace(f"fn {test}(", f"{mark}\nfn {test}(")
            for file, test in _NEED_THE_REPOSITORY.items()
            if file in files
        }
        shared = SharedFolder(recipe.build_directory / "tested")
        shared.lay_out(tree.with_files(edited, tree))
        with shared.noting_reads():
            yield shared.source


def _environment_of(recipe: Recipe, folder: Path) -> dict[str, str]:
    """Unoptimised, so that debug assertions hold.

    The crates are downloaded first, so that the tests need none of the user's proxies and tokens.
    """
    settings = recipe.toolchain, "dev", recipe.flags, folder.with_name("target")
    with suppress(Unavailable, CompileError):  # The tests' own cargo will say why.
        cargo = Cargo.of(recipe.toolchain, folder, cargo_environment(*settings))
        replace(cargo, cwd=folder).ask("fetch", "--target", recipe.toolchain.host())
    return cargo_environment(*settings, online=False) | recipe.env
