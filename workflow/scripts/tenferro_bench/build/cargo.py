"""Runs cargo, and reads what it and the compiler say."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, BinaryIO, Self

from ..console import Progress
from ..host.children import Child, supervised
from ..model.base import Unavailable
from ..sources.git import NETWORK_FAILURE
from .cargo_settings import folder_to_run_in
from .toolchain import Toolchain

_UNIT = re.compile(r"-([0-9a-f]{16})\b")


class CompileError(Exception):
    """The code is at fault, not the host."""


@dataclass
class Compiled:
    """Cargo's events."""

    errors: list[dict[str, Any]] = field(default_factory=list)
    artifacts: list[dict[str, Any]] = field(default_factory=list)
    scripts: list[dict[str, Any]] = field(default_factory=list)
    """One for each build script that it ran, now or earlier."""

    @property
    def local(self) -> list[dict[str, Any]]:
        """The artifacts of the packages that are given by a path."""
        return list(filter(_is_local, self.artifacts))

    @cached_property
    def foreign_units(self) -> set[str]:
        """The hashes in the names of all other packages' files."""
        others = (each for each in (*self.artifacts, *self.scripts) if not _is_local(each))
        names = (name for each in others for name in each.get("filenames") or [each["out_dir"]])
        return {_UNIT.findall(name)[-1] for name in names if _UNIT.search(name)}

    def sources(self, workspace: Path) -> set[Path]:
        return {path for each in self.local for path in sources_of(each, workspace)}


def _is_local(event: Mapping[str, Any]) -> bool:
    return "path+file:" in event["package_id"]


def sources_of(artifact: Mapping[str, Any], workspace: Path) -> set[Path]:
    """The files that the compiler read for it, as its dep-info names them."""
    made = Path(artifact["filenames"][0])
    lists = [made.with_name(f"{stem}.d") for stem in (made.stem, made.stem.removeprefix("lib"))]
    if artifact["target"]["kind"] == ["custom-build"]:
        lists = list(made.parent.glob("*.d"))
    rules = (os.fsdecode(path.read_bytes()).partition("\n")[0] for path in lists if path.exists())
    names = (n for rule in rules for n in re.findall(r"(?:\\ |[^ ])+", rule.partition(": ")[2]))
    paths = [workspace / name.replace("\\ ", " ") for name in names]
    return {each for path in paths for each in (Path(os.path.normpath(path)), path.resolve())}


@dataclass(frozen=True)
class Cargo:
    program: Path
    cwd: Path
    env: Mapping[str, str]
    options: Sequence[str]
    """The options that every subcommand gets."""

    @classmethod
    def of(cls, toolchain: Toolchain, package: Path, env: Mapping[str, str], *options: str) -> Self:
        manifest = ("--manifest-path", str(package / "Cargo.toml"))
        return cls(toolchain.bin / "cargo", folder_to_run_in(package), env, (*manifest, *options))

    def with_variables(self, variables: Mapping[str, str]) -> Self:
        return replace(self, env={**self.env, **variables})

    def command(self, subcommand: str, *arguments: str) -> list[str]:
        return [str(self.program), subcommand, *self.options, *arguments]

    def ask(self, *arguments: str) -> str:
        """Raises Unavailable or CompileError."""
        return self.run(*arguments)[0]

    def run(self, *arguments: str) -> tuple[str, str]:
        """As `ask`, with what it wrote to stderr too."""
        # With files, since a program that it starts may leave a server that holds a pipe open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            with self._started(arguments, stdout=out, stderr=err) as cargo:
                cargo.wait()
            answer, said = map(_text_of, (out, err))
        if cargo.returncode:
            raise _failure(re.sub(r"(?sm)\A.*?^(?=error)", "", said).strip())
        return answer, said

    def _started(
        self, arguments: Sequence[str], **streams: object
    ) -> AbstractContextManager[Child]:
        command = self.command(*arguments)
        return supervised(command, cwd=self.cwd, env=self.env, stdin=subprocess.DEVNULL, **streams)

    def crates(self, *arguments: str) -> set[str]:
        """Each crate of the build, as `name vVERSION`, then its folder if it is a local one."""
        listing = self.ask("tree", "--prefix", "none", *arguments)
        return {line.removesuffix(" (*)") for line in listing.splitlines() if line}

    def compile(self, arguments: Sequence[str], log: BinaryIO, progress: Progress) -> Compiled:
        """Raises Unavailable or CompileError if cargo fails with no error from the compiler."""
        found, finished = Compiled(), set()
        arguments = [*arguments, "--message-format", "json"]
        with progress, self._started(arguments, stdout=subprocess.PIPE, stderr=log) as cargo:
            assert cargo.stdout
            for event in (json.loads(line) for line in cargo.stdout if line.startswith(b"{")):
                if event["reason"] == "compiler-message":
                    log.write(event["message"]["rendered"].encode())
                    if event["message"]["level"] == "error":
                        found.errors.append(event)
                elif event["reason"] == "build-script-executed":
                    found.scripts.append(event)
                elif event["reason"] == "compiler-artifact":
                    crate, target = event["package_id"], event["target"]
                    found.artifacts.append(event)
                    if crate not in finished and target["kind"] != ["custom-build"]:
                        finished.add(crate)
                        progress.advance(target["name"])
            if cargo.wait() and not found.errors:
                text = _text_of(log)
                raise _failure(text[text.rfind("\nerror") + 1 :].strip())
        return found


def _failure(message: str) -> Unavailable | CompileError:
    if "(signal: 9," in message:
        return Unavailable(f"the compiler was killed, perhaps for want of memory.\n{message}")
    if NETWORK_FAILURE.search(message) and "custom build command" not in message:
        return Unavailable(
            "cargo could not download the crates. "
            f"Check the network, then run the same command again.\n{message}"
        )
    return CompileError(message)


def rendered(error: Mapping[str, Any]) -> str:
    return str(error["message"]["rendered"]).strip()


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
