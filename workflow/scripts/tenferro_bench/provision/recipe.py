"""All that decides what a tenferro worker is, known before anything is built."""

import sys
import tomllib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from ..catalog.spelling import suggest
from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.places import BUNDLED, cache
from ..model.run import Build
from ..model.task import Subject
from .environments import Environment, pinned
from .sources import Resolved
from .toolchain import Toolchain

RUST_WORKERS = BUNDLED / "workflow/workers/rust"
CORE = RUST_WORKERS / "core"

FAMILIES = "src/families/"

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


def find_adapters(choice: Sequence[str], features: tuple[str, ...]) -> tuple[Path, ...]:
    """Those of the chosen adapters that have the features, in the order to try them."""
    bundled = {path.name: path for path in (RUST_WORKERS / "adapters").iterdir()}
    offered: dict[Path, set[str]] = {}
    for name in choice:
        folder = bundled.get(name, Path(name).expanduser().absolute())
        if not (folder / "Cargo.toml").is_file():
            raise UserError(f"rust.adapter: {name!r} has no Cargo.toml{suggest(name, bundled)}")
        declared = read_manifest(folder).get("features", {})
        offered[folder] = {name for name in declared if not name.startswith(("default", "_"))}
    if fitting := tuple(folder for folder, known in offered.items() if known >= set(features)):
        return fitting
    known = next(iter(offered.values()))
    feature = min(set(features) - known)
    raise UserError(f"features: the adapter has no {feature!r}{suggest(feature, known)}")


def find_blas(features: tuple[str, ...]) -> Environment | None:
    """The environment that holds the BLAS which the features name. macOS has its own."""
    kernels = [name for name in features if name == "native" or name.startswith("blas-")]
    if len(kernels) > 1:
        raise UserError(f"features: tenferro takes one of {' and '.join(kernels)}, not both")
    if kernels == ["blas-accelerate"] and sys.platform != "darwin":
        raise UserError("features: blas-accelerate is only on macOS; try blas-openblas")
    if kernels in (["blas-openblas"], ["blas-mkl"]):
        return pinned(kernels[0].removeprefix("blas-"))
    return None


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "Cargo.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def code_fingerprints(adapters: Sequence[Path], patches: dict[str, Path]) -> dict[str, str]:
    for crate, folder in patches.items():
        if not (folder / "Cargo.toml").is_file():
            raise UserError(f"rust.patches.{crate}: {folder} has no Cargo.toml")
    others = {"core": CORE} | {f"patch {crate}": folder for crate, folder in patches.items()}
    crates = list(map(_crate, adapters))
    files = {name: fingerprint([crate.get(name) for crate in crates]) for name in chain(*crates)}
    return files | {name: fingerprint(_crate(folder)) for name, folder in others.items()}


def _crate(folder: Path) -> dict[str, str]:
    """Less the lock file that an editor leaves there, which the build never reads."""
    return {
        name: mark for name, mark in folder_fingerprints(folder).items() if name != "Cargo.lock"
    }


def build_folder(key: str) -> Path:
    return cache() / "builds" / key


class Recipe(Record):
    resolved: Resolved
    features: tuple[str, ...]
    optimised: bool
    toolchain: Toolchain
    blas: Environment | None
    flags: tuple[str, ...]
    patches: dict[str, Path]
    env: dict[str, str]
    adapters: tuple[Path, ...]
    """The first that compiles is used."""
    code: dict[str, str]
    """The fingerprints of the adapters' files, of the core and of each patch."""
    cuda: Environment | None = None
    """The libraries that the worker loads to use a card, unless it takes the machine's own."""
    shuffled: bool = False
    """Whether the worker is also linked in many layouts, for a comparison."""
    baseline: str | None = None
    """The key of the build whose lock file this one starts from."""

    @property
    def profile(self) -> str:
        return "release" if self.optimised else "dev"

    @cached_property
    def subject(self) -> Subject:
        source = self.resolved.source
        library = (source.release, source.commit, source.edits, self.features, self.blas)
        loaded = [self.cuda] if self.cuda else []
        compiler = (self.toolchain.key, PROFILES[self.profile], self.flags, self.env)
        return Subject.of((library, compiler, self.baseline, *loaded), self.code, FAMILIES)

    @property
    def key(self) -> str:
        return fingerprint(self.subject.core, self.code, self.shuffled)

    @property
    def folder(self) -> Path:
        """Holds the finished worker. It appears whole or not at all."""
        return build_folder(self.key)

    @property
    def worker(self) -> Path:
        return self.folder / "worker"

    @property
    def built(self) -> bool:
        return self.worker.exists() and all(each.installed for each in self.environments())

    def environments(self) -> list[Environment]:
        """What must be installed before the build job runs."""
        compiler = None if self.worker.exists() else self.toolchain.environment
        return [environment for environment in (compiler, self.blas, self.cuda) if environment]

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
