"""The tools of `explain`: Valgrind, and inferno for its flame graphs."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..host import locks
from ..model.base import Record
from ..model.fingerprint import fingerprint
from ..model.places import cache, drafted
from .cargo import Cargo
from .cargo_settings import folder_to_run_in, tool_environment
from .environments import Environment, pinned
from .toolchain import Toolchain

NO_VALGRIND = "there is no Valgrind; install the package `valgrind`"
_INFERNO = ("inferno@0.12.8", "--locked", "--no-default-features", "--features", "cli")
_PROGRAM = "inferno-flamegraph"


def find_valgrind() -> Path | None:
    if (ours := pinned("valgrind")).installed:
        return ours.prefix / "bin/valgrind"
    return Path(found) if (found := shutil.which("valgrind")) else None


def valgrind_to_install() -> Environment | None:
    ours = pinned("valgrind")
    return ours if ours.packages and not find_valgrind() else None


class Inferno(Record):
    kind: Literal["inferno"]
    toolchain: Toolchain

    @property
    def key(self) -> str:
        return f"inferno-{fingerprint(_INFERNO)}"

    @property
    def about(self) -> str:
        return "inferno, which draws flame graphs"

    @property
    def folder(self) -> Path:
        return cache() / "envs" / self.key

    @property
    def installed(self) -> bool:
        return (self.folder / "bin").exists()

    def install(self) -> None:
        self.toolchain.install()
        with locks.hold(self.folder.with_name(f"{self.key}.lock"), "another set-up"):
            if not self.installed:
                with (
                    drafted(self.folder, replacing=True) as draft,
                    tempfile.TemporaryDirectory(dir=draft) as target,
                ):
                    env = tool_environment(self.toolchain, Path(target))
                    cargo = Cargo(
                        self.toolchain.bin / "cargo", folder_to_run_in(draft.parent), env, ()
                    )
                    # inferno has little work to do, so a debug build is enough and compiles sooner.
                    cargo.ask(
                        "install", *_INFERNO, "--debug", "--bin", _PROGRAM, "--root", str(draft)
                    )

    def draw(self, folded: str, options: Sequence[str]) -> str:
        command = [str(self.folder / "bin" / _PROGRAM), *options]
        return subprocess.check_output(command, input=folded, encoding="utf-8")
