"""Runs cargo, and reads what it and the compiler say."""

import json
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from ..console import Progress
from ..host.children import supervised
from ..model.base import Unavailable

_OFFLINE = re.compile("failed to (download|get|fetch|query)|network|offline")


class CompileError(Exception):
    """The code is at fault, not the host."""


@dataclass
class Compiled:
    errors: list[dict[str, Any]] = field(default_factory=list)
    """Cargo's event for each of the compiler's errors."""
    executable: Path | None = None
    """The bench that cargo made, if any."""


@dataclass(frozen=True)
class Cargo:
    program: Path
    cwd: Path
    env: Mapping[str, str]
    options: Sequence[str]
    """The options that every subcommand gets."""

    def command(self, subcommand: str, *arguments: str) -> list[str]:
        return [str(self.program), subcommand, *self.options, *arguments]

    def ask(self, *arguments: str) -> str:
        """Raises Unavailable or CompileError."""
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.cwd,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if not done.returncode:
            return done.stdout
        message = done.stderr[max(done.stderr.find("error"), 0) :].strip()
        if _OFFLINE.search(message) and "failed to select a version" not in message:
            raise Unavailable(
                "cargo could not download the crates. "
                f"Check the network, then run the same command again.\n{message}"
            )
        raise CompileError(message)

    def crates(self, *arguments: str) -> set[str]:
        """Each crate of the build, as `name vVERSION`, then its folder if it is a local one."""
        listing = self.ask("tree", "--prefix", "none", *arguments)
        return {line.removesuffix(" (*)") for line in listing.splitlines()}

    def compile(self, arguments: Sequence[str], log: BinaryIO, progress: Progress) -> Compiled:
        """Raises CompileError if cargo fails with no error from the compiler."""
        found, finished = Compiled(), set()
        command = self.command(*arguments, "--message-format", "json")
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": log}
        with progress, supervised(command, cwd=self.cwd, env=self.env, **streams) as cargo:
            assert cargo.stdout
            for event in (json.loads(line) for line in cargo.stdout if line.startswith(b"{")):
                if event["reason"] == "compiler-message":
                    log.write(event["message"]["rendered"].encode())
                    if event["message"]["level"] == "error":
                        found.errors.append(event)
                elif event["reason"] == "compiler-artifact":
                    crate, target = event["package_id"], event["target"]
                    if event["executable"] and target["kind"] != ["bin"]:
                        found.executable = Path(event["executable"])
                    if crate not in finished and target["kind"] != ["custom-build"]:
                        finished.add(crate)
                        progress.advance(target["name"])
            if cargo.wait() and not found.errors:
                raise CompileError(_last_error(log))
        return found


def rendered(error: Mapping[str, Any]) -> str:
    return str(error["message"]["rendered"]).strip()


def _last_error(log: BinaryIO) -> str:
    log.seek(0)
    text = log.read().decode(errors="replace")
    return text[text.rfind("\nerror") + 1 :].strip()
