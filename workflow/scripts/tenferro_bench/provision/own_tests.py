"""Lays tenferro's source out so that cargo can run its own tests."""

import shutil
import subprocess
from pathlib import Path

from . import releases
from .cargo_settings import cargo_environment
from .mirror import mirror
from .recipe import Recipe


def workspace_of(recipe: Recipe) -> Path:
    """Use it only under `hold_build_directory`. Raises Unavailable or CompileError."""
    if release := recipe.resolved.source.release:
        found = releases.workspace_of(release, recipe.toolchain, recipe.build_directory)
        mirror(found, folder := recipe.build_directory / "tested" / release)
        shutil.copyfile(found / "Cargo.lock", folder / "Cargo.lock")
    else:
        recipe.resolved.tree().export(folder := recipe.build_directory / "tested/commit")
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
