"""How each side's benches are built: as its user's `cargo bench` would build them."""

import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..build.adapters import RUST_WORKERS, crate_files
from ..build.cargo_settings import users_build_settings
from ..build.toolchain import VERSION, Toolchain, find_toolchain, of_rustup
from ..catalog import variables
from ..catalog.config import TIMEOUT_S, Config
from ..model.base import UserError
from ..model.code import code_fingerprint
from ..model.fingerprint import fingerprint
from ..sources.sources import Resolved
from .specs import BenchRecipe, BuildBenchesSpec
from .targets import Repository

STAND_IN = ("criterion", "core/src/region")
"""The folders of the crate that takes criterion's place."""
_TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
OLDEST_RUST = 82
"""The oldest Rust 1 that compiles that crate."""


def spec_of(config: Config, sources: Sequence[Resolved]) -> BuildBenchesSpec:
    folders, of_the_lock = _beside_the_commits(sources)
    rust, (build_env, cargo_configs) = config.rust, users_build_settings(folders)
    if rust.patches:
        raise UserError("rust.patches: a bench takes the `[patch]` table of its own repository")
    toolchains, notes = _toolchains(config, sources)
    files = (
        RUST_WORKERS / part / name for part in STAND_IN for name in crate_files(RUST_WORKERS / part)
    )
    code = [*map(code_fingerprint, files), code_fingerprint(RUST_WORKERS / "rustc-wrapper.sh")]
    recipes = tuple(
        BenchRecipe(
            resolved=resolved,
            features=tuple(sorted(config.features or ())),
            default_features=not config.no_default_features,
            optimised=rust.optimised is not False,
            toolchain=toolchain,
            flags=rust.flags,
            env=config.env | variables.for_benches(os.environ),
            build_env=build_env | config.env,
            cargo_configs=tuple(cargo_configs),
            code=fingerprint(code),
        )
        for resolved, toolchain in zip(sources, toolchains, strict=True)
    )
    return BuildBenchesSpec(
        recipes=recipes,
        patterns=tuple(sorted(set(config.bench or ()))),
        cases=tuple(sorted(config.cases or ())),
        exclude=tuple(sorted(config.exclude or ())),
        timeout_s=config.timeout_s or TIMEOUT_S,
        fallback=None if _is_named(config) else find_toolchain("pinned"),
        notes=(*notes, *of_the_lock),
    )


def _beside_the_commits(sources: Sequence[Resolved]) -> tuple[list[Path], list[str]]:
    """The folders whose cargo configs apply to the candidate's checkout, and are in no commit.

    Also a sentence, if that is true of its lock file.
    """
    if not (checkout := Path(sources[-1].source.origin)).is_absolute():
        return [], []
    tracked = {path for each in sources if each.git_dir for path in each.tree().files()}
    folders = [*reversed(checkout.parents)]
    if tracked.isdisjoint([".cargo/config", ".cargo/config.toml"]):
        folders.append(checkout)
    if "Cargo.lock" in tracked or not (checkout / "Cargo.lock").exists():
        return folders, []
    return folders, ["Cargo.lock is in neither commit, so both sides got today's crates"]


def _is_named(config: Config) -> bool:
    return "toolchain" in config.rust.model_fields_set


def _toolchains(
    config: Config, sources: Sequence[Resolved]
) -> tuple[list[Toolchain], tuple[str, ...]]:
    """One for each side, and a sentence if they are not the sides' own."""
    if _is_named(config):
        named = find_toolchain(config.rust.toolchain)
        if problem := _too_old(config.rust.toolchain, named):
            raise UserError(f"rust.toolchain: {problem}")
        return [named] * len(sources), ()
    found, pinned = [], find_toolchain("pinned")
    for resolved in sources:
        name = os.environ.get("RUSTUP_TOOLCHAIN") or _own_channel(resolved, config)
        toolchain, problem = pinned, ""
        try:
            if name:
                rustc = of_rustup(name)  # It needs no download.
                toolchain = find_toolchain(str(Path(rustc).parents[1]) if rustc else name)
                problem = _too_old(name, toolchain)
        except UserError:
            problem = f"the toolchain {name} is not installed"
        if problem:
            return [pinned] * len(sources), (both_pinned(problem),)
        found.append(toolchain)
    return found, ()


def both_pinned(problem: str) -> str:
    return f"Both sides were built with the pinned Rust, and not with their own, because {problem}"


def _own_channel(resolved: Resolved, config: Config) -> str | None:
    """That of the nearest toolchain file above the first chosen target's package."""
    if resolved.source.release:
        return None
    repository = Repository(resolved.tree())
    chosen = (
        each.package.folder
        for each in repository.targets.values()
        if "" in (each.why_not_chosen(p, config.features or ()) for p in config.bench or ())
    )
    folders = [folder := next(chosen, PurePosixPath()), *folder.parents]
    paths = (str(each / name) for each in folders for name in _TOOLCHAIN_FILES)
    for text in map(str.strip, repository.texts(list(paths)).values()):
        with suppress(tomllib.TOMLDecodeError):
            return str(tomllib.loads(text).get("toolchain", {}).get("channel", ""))
        return text  # The older file may hold only the name.
    return None


def _too_old(name: str, toolchain: Toolchain) -> str:
    found = VERSION.search(name if toolchain.environment else toolchain.version())
    if found and int(found[0].split(".")[1]) < OLDEST_RUST:
        return (
            f"Rust {found[0]} is older than 1.{OLDEST_RUST}, which our stand-in for criterion needs"
        )
    return ""
