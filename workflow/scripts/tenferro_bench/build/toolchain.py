"""The Rust compiler: the pinned one, or one that the user has."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint
from ..model.places import as_typed
from .environments import Environment, pinned

VERSION = re.compile(r"1\.\d+(\.\d+)?")


class Toolchain(Record):
    key: str
    bin: Path
    environment: Environment | None = None

    @property
    def installed(self) -> bool:
        return self.environment is None or self.environment.installed

    def install(self) -> None:
        if self.environment:
            self.environment.install()

    def version(self) -> str:
        return _ask(self.bin / "rustc", "--version")

    def host(self) -> str:
        return self.lld().parents[1].name  # `--print host-tuple` would need Rust 1.84.

    def lld(self) -> Path:
        return Path(_ask(self.bin / "rustc", "--print", "target-libdir")).parent / "bin/rust-lld"


def find_toolchain(choice: str) -> Toolchain:
    """`choice` is `pinned`, a version, `system`, a folder with bin/rustc, or a name of rustup's."""
    if choice == "pinned" or VERSION.fullmatch(choice):
        rust = pinned("rust")
        if choice != "pinned":
            rust = rust.model_copy(update={"packages": (f"rust {choice}.*",)})
        return Toolchain(key=rust.key, bin=rust.prefix / "bin", environment=rust)
    folder = as_typed(choice)
    rustc = shutil.which("rustc" if choice == "system" else folder / "bin/rustc") or of_rustup(
        choice
    )
    if rustc is None:
        raise UserError(
            f"rust.toolchain: {choice!r} has no rustc; give `pinned`, a version such as 1.97, "
            "`system`, a folder that holds bin/rustc, or a toolchain that rustup has installed"
        )
    try:
        # rustup's rustc can start a different compiler per folder. The sysroot has the real one.
        real = Path(_ask(rustc, "--print", "sysroot"), "bin")
        folder = real if (real / "cargo").exists() else Path(rustc).absolute().parent
        return Toolchain(key=fingerprint(_ask(folder / "rustc", "-vV")), bin=folder)
    except subprocess.CalledProcessError as error:
        raise UserError(f"rust.toolchain: {rustc} does not run: {error.stderr.strip()}") from None


def of_rustup(name: str) -> str | None:
    """The rustc of a toolchain that rustup has. It is never asked to install one."""
    with suppress(OSError, subprocess.CalledProcessError):
        listed = [line.split()[0] for line in _ask("rustup", "toolchain", "list").splitlines()]
        if found := [own for own in listed if re.fullmatch(rf"{re.escape(name)}(-[a-z].*)?", own)]:
            return _ask("rustup", "which", f"--toolchain={found[0]}", "rustc")
    return None


def _ask(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
