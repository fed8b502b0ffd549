"""What the cache holds that can be made again, and the limit on its size."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .. import console
from ..model.places import cache, draft_of, is_ours

_MADE_AGAIN = (
    "builds",
    "cargo",
    "clones",
    "downloads",
    "drivers",
    "envs",
    "julia",
    "kernels",
    "references",
    "snapshots",
    "speeds",
)
"""The host's token and the notes on unfit adapters stay, so stored rows are still found."""


_QUICKEST_TO_MAKE_FIRST = ("builds", "kernels", "downloads", "cargo")
"""The others do not grow with the commits that are measured."""


def removable() -> list[Path]:
    folders = filter(Path.is_dir, (cache() / name for name in _MADE_AGAIN))
    return [path for folder in folders for path in sorted(folder.iterdir()) if is_ours(path)]


def sizes_of(parts: Iterable[Path]) -> dict[Path, int]:
    """A file with several hard links counts for the first part that has it."""
    seen, sizes = set[int](), {}
    for part in parts:
        own = {found.st_ino: found.st_blocks * 512 for found in _files_in(part)}
        sizes[part] = sum(own[inode] for inode in own.keys() - seen)
        seen.update(own)
    return sizes


def _files_in(part: Path) -> Iterator[os.stat_result]:
    for folder, _, names in os.walk(part):
        yield from (os.lstat(f"{folder}/{name}") for name in names)


def remove(parts: Sequence[Path]) -> None:
    for path in parts:
        if path.is_dir() and not path.is_symlink():
            # Moved aside first, so that an interruption leaves nothing that passes as installed.
            shutil.rmtree(path.rename(draft_of(path)))
        else:
            path.unlink()
    for folder in {path.parent for path in parts}:
        with suppress(OSError):  # It still holds other files.
            folder.rmdir()


def keep_within(most_gib: float, in_use: Iterable[Path]) -> None:
    """Removes the oldest builds first. Call it while no other command uses the cache."""
    needed = {folder for path in in_use for folder in (path, *path.parents)}
    parts = list(filter(Path.is_dir, removable()))
    spare = [p for p in parts if p.parent.name in _QUICKEST_TO_MAKE_FIRST and p not in needed]
    spare.sort(key=lambda p: (_QUICKEST_TO_MAKE_FIRST.index(p.parent.name), p.stat().st_mtime))
    # A shared file is freed only with the last part that has it.
    sizes = sizes_of([*(part for part in parts if part not in spare), *reversed(spare)])
    excess = sum(sizes.values()) - most_gib * 2**30
    # A build directory grows with each new version of a crate. Even one that this command used
    # can go, since finished builds are kept outside it.
    compiled = [part for part in parts if part in needed and part.parent.name == "cargo"]
    if excess <= sum(sizes[part] for part in spare + compiled):
        spare += compiled
    while excess > 0 and spare:
        excess -= sizes[spare[0]]
        remove([spare.pop(0)])
    if excess > 0:
        console.say(
            f"warning: the environments and this command's builds exceed cache_gib, {most_gib:g}"
        )
