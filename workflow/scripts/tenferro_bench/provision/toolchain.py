"""The Rust compiler: the pinned one, or one that the user has."""

import re
import shutil
import subprocess
from pathlib import Path

from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint
from .environments import Environment, pinned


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
        # `--print host-tuple` would need Rust 1.84.
        return Path(_ask(self.bin / "rustc", "--print", "target-libdir")).parent.name

    def lld(self) -> Path:
        return Path(_ask(self.bin / "rustc", "--print", "target-libdir")).parent / "bin/rust-lld"


def find_toolchain(choice: str) -> Toolchain:
    """`choice` is `pinned`, a version, `system`, or a folder with bin/rustc and bin/cargo."""
    if choice == "pinned" or re.fullmatch(r"1\.\d+(\.\d+)?", choice):
        rust = pinned("rust")
        if choice != "pinned":
            rust = rust.model_copy(update={"packages": (f"rust {choice}.*",)})
        return Toolchain(key=rust.key, bin=rust.prefix / "bin", environment=rust)
    rustc = shutil.which("rustc" if choice == "system" else Path(choice, "bin/rustc").expanduser())
    if rustc is None:
        raise UserError(
            f"rust.toolchain: {choice!r} has no rustc; "
            "give `pinned`, a version such as 1.97, `system`, or a folder that holds bin/rustc"
        )
    try:
        # rustup's rustc can start a different compiler per folder. The sysroot has the real one.
        real = Path(_ask(rustc, "--print", "sysroot"), "bin")
        folder = real if (real / "cargo").exists() else Path(rustc).absolute().parent
        return Toolchain(key=fingerprint(_ask(folder / "rustc", "-vV")), bin=folder)
    except subprocess.CalledProcessError as error:
        raise UserError(f"rust.toolchain: {rustc} does not run: {error.stderr.strip()}") from None


def _ask(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
