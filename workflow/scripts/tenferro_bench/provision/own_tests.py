"""Lays tenferro's source out so that cargo can run its own tests."""

import shutil
import subprocess
from pathlib import Path

import tomli_w

from . import sources
from .build_directory import LOCK_CARRIER, BuildDirectory, mirror
from .cargo_settings import cargo_environment
from .recipe import Recipe


def workspace_of(recipe: Recipe) -> Path:
    """Use it only under `hold_build_directory`. Raises Unavailable or CompileError."""
    folder = recipe.build_directory / "tested"
    if not recipe.resolved.source.release:
        sources.export(recipe.resolved, folder / "commit")
        return folder / "commit"

    # A release is only its crates, so the workspace that held them is made again.
    build_directory, folder = BuildDirectory(recipe), folder / recipe.resolved.source.release
    build_directory.prepare()
    crates = build_directory.released_crates()
    for name, released in crates.items():
        mirror(released, folder / name)
    shutil.copyfile(crates[LOCK_CARRIER] / "Cargo.lock", folder / "Cargo.lock")
    manifest = {
        "workspace": {"members": sorted(crates), "resolver": "3"},
        "patch": {"crates-io": {name: {"path": name} for name in crates}},
    }
    (folder / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")
    return folder


def environment_of(recipe: Recipe, folder: Path) -> dict[str, str]:
    """Unoptimised, so that debug assertions hold, and beside the worker's compiled crates.

    The crates are downloaded first, so that the tests need none of the user's proxies and tokens.
    """
    settings = recipe.toolchain, "dev", recipe.flags, recipe.build_directory / "target"
    fetch = [str(recipe.toolchain.bin / "cargo"), "fetch", "--target", recipe.toolchain.host()]
    # If this fails, the tests' own cargo will say why.
    subprocess.run(fetch, cwd=folder, env=cargo_environment(*settings), capture_output=True)
    return cargo_environment(*settings, online=False) | recipe.env
