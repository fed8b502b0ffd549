"""Runs `cargo build`, and reads what the compiler says."""

import json
import re
import subprocess
from collections.abc import Mapping
from typing import Any, BinaryIO

from ..console import Progress
from ..host.children import supervised
from .adapters import FAMILIES
from .build_directory import BuildDirectory, CompileError

_FAMILY_FILE = re.compile(rf"{FAMILIES}/(?!mod\.rs)(\w+)\.rs")


def compile_worker(
    build_directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]
) -> dict[str, str]:
    """Leaves out each family that does not compile, and returns those with their messages."""
    broken: dict[str, str] = {}
    # The compiler stops at the first stage with errors, so one pass may not show them all.
    while errors := _build(build_directory, log, env):
        for error in errors:
            if _family_of(error) in (None, *broken):
                raise CompileError(error["rendered"].strip())
        for error in reversed(errors):
            broken[str(_family_of(error))] = error["rendered"].strip()
        for family in broken:
            build_directory.leave_out(family)
    return broken


def _family_of(error: Mapping[str, Any]) -> str | None:
    span = next(span for span in error["spans"] if span["is_primary"])
    while span["expansion"]:  # A macro is at fault where it is used.
        span = span["expansion"]["span"]
    found = _FAMILY_FILE.fullmatch(span["file_name"])
    return found[1] if found else None


def _build(
    build_directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The errors in the adapter's own code. Any other failure raises CompileError."""
    recipe = build_directory.recipe
    title = f"Building tenferro {recipe.resolved.source.describe()}"
    command = build_directory.command(
        "build", "--bin", "worker", "--profile", recipe.profile, "--message-format", "json"
    )
    ours, others, finished = [], [], set()
    with (
        Progress(title, len(build_directory.crates()), ticking=True) as progress,
        supervised(
            command,
            cwd=build_directory.cwd,
            env=build_directory.environment() | dict(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as cargo,
    ):
        assert cargo.stdout
        for event in (json.loads(line) for line in cargo.stdout if line.startswith(b"{")):
            if event["reason"] == "compiler-message":
                message = event["message"]
                log.write(message["rendered"].encode())
                if message["level"] != "error":
                    continue
                if event["target"]["name"] == "worker" and message["spans"]:
                    ours.append(message)
                else:
                    others.append(message["rendered"].strip())
            elif event["reason"] == "compiler-artifact":
                crate, target = event["package_id"], event["target"]
                if crate not in finished and target["kind"] != ["custom-build"]:
                    finished.add(crate)
                    progress.advance(target["name"])
        if cargo.wait() and not ours:
            raise CompileError(others[0] if others else _last_error(log))
    return ours


def _last_error(log: BinaryIO) -> str:
    log.seek(0)
    text = log.read().decode(errors="replace")
    return text[text.rfind("\nerror") + 1 :].strip()[:2000]
