"""All that decides what a tenferro worker is, known before anything is built."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ..catalog.operations import family_files
from ..model.base import Record, UserError
from ..model.code import code_fingerprint
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import cache
from ..model.run import Build
from ..model.task import Subject
from ..sources.sources import Resolved
from .adapters import FAMILIES, RUST_WORKERS, compiled_files, crate_files, family_of
from .cargo_settings import PROFILES, lowers_optimisation
from .environments import Environment, pinned
from .toolchain import Toolchain

CORE = RUST_WORKERS / "core"
WAY_OF_BUILDING = 3
"""Raise this when a change to how we build makes the cached builds unfit to be reused."""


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


def code_of(adapter: Path, features: Sequence[str], patches: dict[str, Path]) -> dict[str, str]:
    """The fingerprints of the adapter's files, of the core and of each patch."""
    code: dict[str, str] = {}
    # A family's folder counts with its file, which comes first in this order.
    for name, path in sorted(compiled_files(adapter, features).items()):
        owner = f"{FAMILIES}/{family}.rs" if (family := family_of(name)) else name
        mark = code_fingerprint(path)
        code[owner] = mark if owner == name else fingerprint(code.get(owner), name, mark)
    code["core"] = fingerprint({name: code_fingerprint(CORE / name) for name in crate_files(CORE)})
    for crate, folder in patches.items():
        if not (folder / "Cargo.toml").is_file():
            raise UserError(f"rust.patches.{crate}: {folder} has no Cargo.toml")
        # A patch is a library under test, and counts with every byte as a commit does.
        files = {name: file_fingerprint(folder / name) for name in crate_files(folder)}
        code[f"patch {crate}"] = fingerprint(files)
    return code


def cached_build(key: str) -> Path:
    return cache() / "builds" / key


def build_directory_for(toolchain: Toolchain, flags: Sequence[str], env: dict[str, str]) -> Path:
    """It is shared by all builds that can share compiled crates."""
    return cache() / "cargo" / fingerprint(toolchain.key, flags, env, WAY_OF_BUILDING)


class Recipe(Record):
    resolved: Resolved
    features: tuple[str, ...]
    optimised: bool
    toolchain: Toolchain
    blas: Environment | None
    flags: tuple[str, ...]
    linkers: dict[str, str]
    """By target, from the user's cargo config."""
    patches: dict[str, Path]
    env: dict[str, str]
    adapter: Path
    code: dict[str, str]
    """As `code_of` gives it."""
    fallbacks: tuple[Path, ...] = ()
    """The adapters to try next, if this one does not compile. They are no part of any key."""
    cuda: Environment | None = None
    """The libraries that the worker loads to use a card, unless it takes the machine's own."""
    debug_info: tuple[str, ...] | None = None
    """Set for a build that is profiled and never timed. It names the crates that get debug
    information, besides the source's own."""

    @property
    def profile(self) -> str:
        return "release" if self.optimised else "dev"

    @cached_property
    def subject(self) -> Subject:
        source = self.resolved.source
        library = (source.release, source.commit, source.edits, self.features, self.blas)
        compiler = (self.toolchain.key, PROFILES[self.profile], self.flags, self.linkers, self.env)
        families = family_files(self.code, FAMILIES)
        return Subject.of((library, compiler, self.cuda, WAY_OF_BUILDING), self.code, families)

    @property
    def key(self) -> str:
        key = fingerprint(self.subject.core, self.code)
        return key if self.debug_info is None else fingerprint(key, self.debug_info)

    def with_debug_info(self, crates: Iterable[str]) -> "Recipe":
        return self.model_copy(update={"debug_info": tuple(sorted(crates))})

    def with_fallback(self) -> "Recipe":
        return self._with(self.fallbacks, self.features)

    def with_features(self, *features: str) -> "Recipe":
        return self._with((self.adapter, *self.fallbacks), features)

    def _with(self, adapters: tuple[Path, ...], features: tuple[str, ...]) -> "Recipe":
        # A copy would keep the cached subject.
        fields = {name: getattr(self, name) for name in Recipe.model_fields}
        fields |= {"adapter": adapters[0], "fallbacks": adapters[1:], "features": features}
        return Recipe(**fields | {"code": code_of(adapters[0], features, self.patches)})

    @property
    def misfit_note(self) -> Path:
        """Exists if the adapter did not compile against this source, and a fallback did."""
        return cache() / "misfits" / self.subject.core

    def without_misfits(self) -> "Recipe":
        if self.fallbacks and self.misfit_note.exists():
            return self.with_fallback().without_misfits()
        return self

    @property
    def folder(self) -> Path:
        """Holds the finished worker. It appears whole or not at all."""
        return cached_build(self.key)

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
    def build_directory(self) -> Path:
        return build_directory_for(self.toolchain, self.flags, self.env)

    @property
    def cold(self) -> bool:
        """Whether no build has yet finished that would leave this one its dependencies."""
        return not self.cargo_output.exists()

    @property
    def cargo_output(self) -> Path:
        folder = "release" if self.optimised else "debug"
        return self.build_directory / "target" / folder / "worker"

    def provenance(self) -> Build:
        return Build(
            key=self.key,
            source=self.resolved.source,
            features=self.features,
            optimised=self.optimised and not lowers_optimisation(self.flags, self.env),
            flags=self.flags,
            patches=tuple(self.patches),
        )
