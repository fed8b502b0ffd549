"""Lays tenferro's source out so that cargo can run its own tests."""

import shutil
import subprocess
from pathlib import Path

from . import releases
from .cargo_settings import cargo_environment
from .mirror import mirror
from .recipe import Recipe

_NEED_THE_REPOSITORY = {
    "crates/tenferro-cpu/src/backend/tests.rs": "cpu_tensor_kernel_parallel_features_are_wired",
}
"""Tests that read the workspace's own manifest, which no released crate holds."""


def workspace_of(recipe: Recipe) -> Path:
    """Use it only under `hold_build_directory`. Raises Unavailable or CompileError."""
    if release := recipe.resolved.source.release:
        found = releases.workspace_of(release, recipe.toolchain, recipe.build_directory)
        mirror(found, folder := recipe.build_directory / "tested" / release)
        shutil.copyfile(found / "Cargo.lock", folder / "Cargo.lock")
        for file, test in _NEED_THE_REPOSITORY.items():
            _ignore(folder / file, test)
    else:
        recipe.resolved.tree().export(folder := recipe.build_directory / "tested/commit")
    return folder


def _ignore(source: Path, test: str) -> None:
    """Its failure would say nothing of tenferro. The log lists it, with this reason."""
    if source.exists():
        mark = '#[ignore = "it reads a file of the repository, which a release lacks"]'
        text = source.read_text(encoding="utf-8")
        source.write_text(text.replace(f"fn {test}(", f"{mark}\nfn {test}("), encoding="utf-8")


def environment_of(recipe: Recipe, folder: Path) -> dict[str, str]:
    """Unoptimised, so that debug assertions hold, and beside the worker's compiled crates.

    The crates are downloaded first, so that the tests need none of the user's proxies and tokens.
    """
    settings = recipe.toolchain, "dev", recipe.flags, recipe.build_directory / "target"
    fetch = [str(recipe.toolchain.bin / "cargo"), "fetch", "--target", recipe.toolchain.host()]
    # If this fails, the tests' own cargo will say why.
    subprocess.run(fetch, cwd=folder, env=cargo_environment(*settings), capture_output=True)
    return cargo_environment(*settings, online=False) | recipe.env
