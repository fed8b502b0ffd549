"""Lays tenferro's source out so that cargo can run its own tests."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import releases
from .cargo_settings import cargo_environment
from .recipe import Recipe
from .shared_folder import SharedFolder, hold_build_directory

_NEED_THE_REPOSITORY = {
    "crates/tenferro-cpu/src/backend/tests.rs": "cpu_tensor_kernel_parallel_features_are_wired",
}
"""Tests that read the workspace's own manifest, which no released crate holds."""


@contextmanager
def laid_out(recipe: Recipe) -> Iterator[Path]:
    """Gives the workspace. Raises Unavailable or CompileError.

    It has a folder of its own, since a bench's holds a stand-in for criterion.
    """
    with hold_build_directory(recipe.build_directory):
        tree = releases.tree_of(recipe.resolved, recipe.toolchain, recipe.build_directory)
        files = tree.files() if recipe.resolved.source.release else {}
        # Their failure would say nothing of tenferro. The log lists them, with this reason.
        mark = '#[ignore = "it reads a file of the repository, which a release lacks"]'
        edited = {
            file: tree.read(files[file]).decode().replace(f"fn {test}(", f"{mark}\nfn {test}(")
            for file, test in _NEED_THE_REPOSITORY.items()
            if file in files
        }
        shared = SharedFolder(recipe.build_directory / "tested")
        shared.lay_out(tree.with_files(edited, tree))
        with shared.noting_reads():
            yield shared.source


def environment_of(recipe: Recipe, folder: Path) -> dict[str, str]:
    """Unoptimised, so that debug assertions hold.

    The crates are downloaded first, so that the tests need none of the user's proxies and tokens.
    """
    settings = recipe.toolchain, "dev", recipe.flags, folder.with_name("target")
    fetch = [str(recipe.toolchain.bin / "cargo"), "fetch", "--target", recipe.toolchain.host()]
    # If this fails, the tests' own cargo will say why.
    subprocess.run(fetch, cwd=folder, env=cargo_environment(*settings), capture_output=True)
    return cargo_environment(*settings, online=False) | recipe.env
