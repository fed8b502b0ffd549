"""All that decides what a tenferro worker is, known before anything is built."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from ..catalog.files import suggest
from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.places import BUNDLED, cache
from ..model.run import Build
from ..model.task import Subject
from .sources import Resolved
from .toolchain import Toolchain

RUST_WORKERS = BUNDLED / "workflow/workers/rust"
CORE = RUST_WORKERS / "core"

_FAMILIES = "src/families/"

PROFILES = {
    "release": {
        "opt-level": "3",
        "debug": "false",
        "debug-assertions": "false",
        "overflow-checks": "false",
        "lto": "false",
        "codegen-units": "16",
        "panic": "unwind",
        "incremental": "false",
    },
    "dev": {"debug": "false", "incremental": "false"},
}
"""Cargo's defaults, spelt out so that a user's own cargo config cannot change them unseen."""


def find_adapter(choice: str, features: tuple[str, ...]) -> Path:
    bundled = {path.name: path for path in (RUST_WORKERS / "adapters").iterdir()}
    folder = bundled.get(choice, Path(choice).expanduser().absolute())
    if not (folder / "Cargo.toml").is_file():
        raise UserError(f"rust.adapter: {choice!r} has no Cargo.toml{suggest(choice, bundled)}")
    known = read_manifest(folder).get("features", {}).keys() - {"default"}
    for feature in set(features) - known:
        raise UserError(f"features: the adapter has no {feature!r}{suggest(feature, known)}")
    return folder


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "Cargo.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def code_fingerprints(adapter: Path, patches: dict[str, Path]) -> dict[str, str]:
    for crate, folder in patches.items():
        if not (folder / "Cargo.toml").is_file():
            raise UserError(f"rust.patches.{crate}: {folder} has no Cargo.toml")
    others = {"core": CORE} | {f"patch {crate}": folder for crate, folder in patches.items()}
    return _crate(adapter) | {name: fingerprint(_crate(folder)) for name, folder in others.items()}


def _crate(folder: Path) -> dict[str, str]:
    """Less the lock file that an editor leaves there, which the build never reads."""
    return {
        name: mark for name, mark in folder_fingerprints(folder).items() if name != "Cargo.lock"
    }


class Recipe(Record):
    resolved: Resolved
    features: tuple[str, ...]
    optimised: bool
    toolchain: Toolchain
    flags: tuple[str, ...]
    patches: dict[str, Path]
    env: dict[str, str]
    adapter: Path
    code: dict[str, str]
    """The fingerprints of the adapter's files, of the core and of each patch."""

    @property
    def profile(self) -> str:
        return "release" if self.optimised else "dev"

    @cached_property
    def subject(self) -> Subject:
        source = self.resolved.source
        library = (source.release, source.commit, source.edits, self.features)
        compiler = (self.toolchain.key, PROFILES[self.profile], self.flags, self.env)
        shared = {name: mark for name, mark in self.code.items() if not name.startswith(_FAMILIES)}
        families = {Path(name).stem: self.code[name] for name in self.code.keys() - shared.keys()}
        return Subject(core=fingerprint(library, compiler, shared), families=families)

    @property
    def key(self) -> str:
        return fingerprint(self.subject.core, self.code)

    @property
    def folder(self) -> Path:
        """Holds the finished worker. It appears whole or not at all."""
        return cache() / "builds" / self.key

    @property
    def worker(self) -> Path:
        return self.folder / "worker"

    @property
    def built(self) -> bool:
        return self.worker.exists()

    @property
    def workshop(self) -> Path:
        """Shared by all builds that can share compiled crates."""
        return cache() / "cargo" / fingerprint(self.toolchain.key, self.flags, self.env)

    @property
    def cold(self) -> bool:
        """Whether no build has yet finished that would leave this one its dependencies."""
        return not self.cargo_output.exists()

    @property
    def cargo_output(self) -> Path:
        return self.workshop / "target" / ("release" if self.optimised else "debug") / "worker"

    def provenance(self) -> Build:
        return Build(
            key=self.key,
            source=self.resolved.source,
            features=self.features,
            optimised=self.optimised,
            flags=self.flags,
            patches=tuple(self.patches),
        )
