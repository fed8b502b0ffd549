"""A worker linked again, with its functions in a new order each time.

Where code lies changes its speed, and no number of fresh processes averages that out. A build
keeps the inputs of its link, and links them in a new order when a comparison first needs one.
"""

import filecmp
import os
import random
import re
import shutil
import subprocess
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from ..console import Progress
from ..host import locks
from ..model.base import Stop
from ..model.comparison import Rule
from ..model.fingerprint import fingerprint
from ..model.places import cache, draft_of
from .toolchain import Toolchain

_ARCHIVE, _INPUTS, _FOLDER, _LOCK = "link.tar", "link", "layouts", "layouts.lock"
_AT_ONCE = min(os.cpu_count() or 1, 4)
"""Much of a link is serial, and each holds all of its inputs in memory."""
_QUICKLY = ("--strip-all", "--build-id=none", "--no-mmap-output-file", "--threads=1")


def recording(main: Path, draft: Path, *, keep_link: bool) -> dict[str, str]:
    """The variables with which rustc-wrapper.sh puts a program's `arguments` into the draft, and
    has LLD keep the inputs of its link there."""
    os.utime(main)  # Or cargo may find nothing to link.
    (draft / _ARCHIVE).unlink(missing_ok=True)
    return {"BENCH_DRAFT": str(draft), "BENCH_KEEP_LINK": "1" if keep_link else ""}


def keep_link_inputs(build: Path, toolchain: Toolchain) -> None:
    if not (archive := build / _ARCHIVE).exists():
        return
    shutil.unpack_archive(archive, build)
    archive.unlink()
    # LLD made every path relative to the archive, even the one where the BLAS is at run time.
    arguments = build / _INPUTS / "response.txt"
    arguments.write_bytes(re.sub(rb'(?m)^-rpath "?(?!["$/])', rb"\g<0>/", arguments.read_bytes()))
    _share_files(build)
    (build / _INPUTS / "linker").symlink_to(toolchain.lld())


def _share_files(build: Path) -> None:
    """Most of the inputs are crates that the last build had too, and need no second copy."""
    others = build.parent.glob(f"[!.]*/{_INPUTS}")
    if not (last := max(others, key=os.path.getmtime, default=None)):
        return
    for ours in (build / _INPUTS).rglob("*.rlib"):
        theirs, draft = last / ours.relative_to(build / _INPUTS), draft_of(ours)
        with suppress(OSError):  # It is a new crate, or this file system has no hard links.
            if filecmp.cmp(ours, theirs, shallow=False):
                draft.hardlink_to(theirs)
                draft.replace(ours)


def can_shuffle(build: Path) -> bool:
    return (build / _INPUTS).is_dir()


class LinkOrders:
    """One side's draws from a build's link orders. While it is open, nobody removes them."""

    def __init__(self, build: Path, *, replacing: bool) -> None:
        """Two sides of one build need `replacing`: if each went once through the same link orders,
        their effects would cancel out, and flatter the rule."""
        self._folder, self._replacing = build / _FOLDER, replacing
        self._lock = locks.hold(build / _LOCK, "the removal of old link orders", shared=True)
        self._folder.mkdir(exist_ok=True)
        self._folder.touch()
        # Each build has seeds of its own, since one seed would shuffle two builds much alike.
        seeds = (int(fingerprint(build.name, slot), 16) for slot in range(Rule().most_pairs))
        self._unused = [self._folder / str(1 + seed % (2**31 - 1)) for seed in seeds]
        self._drawn: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def leave_out(self, seeds: Collection[int | None]) -> None:
        """`seeds` are the link orders that earlier pairs of this comparison have used."""
        if not self._replacing:
            self._unused = [binary for binary in self._unused if int(binary.name) not in seeds]

    def draw(self, count: int, coming: set[Path]) -> list[Path]:
        """Prefers link orders that are linked already, or are about to be: those in `coming`."""
        if self._replacing:
            self._drawn = random.choices(self._unused, k=count)
        else:
            random.shuffle(self._unused)
            self._unused.sort(key=lambda binary: not (binary in coming or binary.exists()))
            self._drawn, self._unused = self._unused[:count], self._unused[count:]
        return self._drawn

    def take(self) -> Path:
        return self._drawn.pop()


def draw(sides: Sequence[LinkOrders], count: int) -> None:
    """Gives each side `count` link orders to take, and links those that are not in the cache."""
    missing: set[Path] = set()
    for side in sides:
        missing |= {binary for binary in side.draw(count, missing) if not binary.exists()}
    if not missing:
        return
    with (
        Progress("Linking shuffled workers", len(missing)) as progress,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        for _ in pool.map(_link, missing):
            progress.advance("")


def _link(binary: Path) -> None:
    inputs, draft = binary.parent.with_name(_INPUTS), draft_of(binary)
    linker = [str((inputs / "linker").readlink()), "-flavor", "gnu", "@response.txt", *_QUICKLY]
    options = [f"--shuffle-sections=.text*={binary.name}", "-o", str(draft)]
    done = subprocess.run([*linker, *options], cwd=inputs, capture_output=True, text=True)
    if done.returncode:
        raise Stop(f"the worker could not be linked again: {done.stderr.strip()}")
    with draft.open("rb") as file:
        os.fsync(file.fileno())  # The kernel would otherwise write it out beside a clock.
    draft.replace(binary)


def remove_old(spare: int = 2) -> None:
    """Each link order is a whole binary, so only those in use and `spare` more builds' are kept."""
    unused: list[tuple[Path, locks.Lock]] = []
    for folder in cache().glob(f"builds/[!.]*/{_FOLDER}"):
        if lock := locks.hold_if_free(folder.with_name(_LOCK)):
            unused.append((folder, lock))
    present = [folder for folder, _ in unused if folder.exists()]
    for folder in sorted(present, key=os.path.getmtime, reverse=True)[spare:]:
        shutil.rmtree(folder)
    for _, lock in unused:
        lock.release()
