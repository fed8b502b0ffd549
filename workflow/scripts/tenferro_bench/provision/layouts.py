"""A worker linked again and again, with its functions in a new order each time.

Where code lies changes its speed, and no number of fresh processes averages that out.
"""

import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from ..model.comparison import Rule
from ..model.places import cache
from .environments import Unavailable
from .progress import Progress
from .recipe import Recipe
from .workshop import Workshop

_FOLDER = "layouts"
_AT_ONCE = min(os.cpu_count() or 1, 4)
"""Much of a link is serial, and each holds all of its inputs in memory."""


def record_link(workshop: Workshop, archive: Path) -> dict[str, str]:
    """The variables under which LLD keeps all inputs of its last link. Others ignore them."""
    (workshop.package / "src/main.rs").touch()  # Or cargo may find nothing to link.
    return {"LLD_REPRODUCE": str(archive)}


def relink(recipe: Recipe, archive: Path, folder: Path, log: BinaryIO) -> None:
    """Makes a layout for every pair of processes that a comparison can need, if LLD linked."""
    if not archive.exists():
        return
    shutil.unpack_archive(archive, archive.parent)
    inputs = archive.with_suffix("")
    # LLD made every path relative to the archive, even the one where the BLAS is at run time.
    arguments = inputs / "response.txt"
    arguments.write_bytes(re.sub(rb'(?m)^-rpath "?(?!["$/])', rb"\g<0>/", arguments.read_bytes()))
    (folder / _FOLDER).mkdir()
    count = Rule().most_pairs
    linker = [str(recipe.toolchain.lld()), "-flavor", "gnu", "@response.txt", "--strip-all"]

    def link(seed: int) -> "subprocess.CompletedProcess[str]":
        options = [f"--shuffle-sections=.text*={seed}", "-o", f"{folder / _FOLDER}/{seed}"]
        return subprocess.run([*linker, *options], cwd=inputs, capture_output=True, text=True)

    with Progress("Shuffling its layout", count) as progress, ThreadPoolExecutor(_AT_ONCE) as pool:
        for done in pool.map(link, random.sample(range(1, 2**31), count)):
            log.write(done.stderr.encode())
            if done.returncode:
                raise Unavailable(f"the worker could not be linked again: {done.stderr.strip()}")
            progress.advance("")
    os.sync()  # The kernel would otherwise write all this out beside the first clock.


def layouts_of(worker: Path) -> list[Path]:
    """Empty where the linker cannot shuffle."""
    if found := sorted(worker.parent.glob(f"{_FOLDER}/*")):
        found[0].parent.touch()
    return found


def make_room(wanted: set[Path], spare: int = 2) -> None:
    """A shuffled build is large, so only the few that were last used are kept."""
    folders = sorted(cache().glob(f"builds/[!.]*/{_FOLDER}"), key=os.path.getmtime, reverse=True)
    for folder in [folder.parent for folder in folders if folder.parent not in wanted][spare:]:
        (folder / "worker").unlink()  # First, since it is what marks a build as finished.
        shutil.rmtree(folder)
