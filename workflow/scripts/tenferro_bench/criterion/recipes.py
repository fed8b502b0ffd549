"""How each side's benches are built: as its user's `cargo bench` would build them."""

import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..catalog import variables
from ..catalog.config import TIMEOUT_S, Config
from ..model.base import UserError
from ..model.code import code_fingerprint
from ..model.fingerprint import fingerprint
from ..provision.adapters import RUST_WORKERS, crate_files
from ..provision.cargo_settings import users_build_settings
from ..provision.sources import Resolved
from ..provision.toolchain import VERSION, Toolchain, find_toolchain, of_rustup
from ..specs.benches import BenchRecipe, BuildBenchesSpec

STAND_IN = ("criterion", "core/src/region")
"""The folders of the crate that takes criterion's place."""
OLDEST_RUST = 82
"""The oldest Rust 1 that compiles that crate."""


def spec_of(config: Config, sources: Sequence[Resolved]) -> BuildBenchesSpec:
    rust, (build_env, cargo_config) = config.rust, users_build_settings()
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
            cargo_config=cargo_config,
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
        notes=notes,
    )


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
        name = os.environ.get("RUSTUP_TOOLCHAIN") or _own_channel(resolved)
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


def _own_channel(resolved: Resolved) -> str | None:
    if resolved.source.release:
        return None
    files = (tree := resolved.tree()).files()
    for name in filter(files.get, ("rust-toolchain", "rust-toolchain.toml")):
        text = tree.read(files[name]).decode("utf-8-sig", "replace").strip()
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
