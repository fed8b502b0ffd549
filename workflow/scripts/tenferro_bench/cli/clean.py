"""`clean`"""

import shutil
from contextlib import suppress
from pathlib import Path

from ..host import locks
from ..model.places import cache, draft_of, is_ours
from . import options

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


def clean(dry_run: options.DryRun = False) -> None:
    """Free the builds, environments and downloads in the cache. Raw runs and reports stay."""
    from tabulate import tabulate  # No command that plans needs it.

    sizes, seen = {}, set[int]()
    with locks.hold_cache(), locks.hold_host():
        for folder in filter(Path.is_dir, (cache() / name for name in _MADE_AGAIN)):
            ours = [path for path in folder.iterdir() if is_ours(path)]
            sizes[str(folder)] = sum(_bytes_in(path, seen) for path in ours)
            if not dry_run:
                _remove(ours, folder)
    sizes["would be freed" if dry_run else "freed"] = sum(sizes.values())
    rows = [(f"{size / 2**20:,.0f} MiB", what) for what, size in sizes.items()]
    print(tabulate(rows, tablefmt="plain", colalign=["right"]))


def _remove(paths: list[Path], folder: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            # Moved aside first, so that an interruption leaves nothing that passes as installed.
            shutil.rmtree(path.rename(draft_of(path)))
        else:
            path.unlink()
    with suppress(OSError):  # It still holds files of the user's.
        folder.rmdir()


def _bytes_in(folder: Path, seen: set[int]) -> int:
    """An environment's files are hard links to the downloads', and count once."""
    sizes = {(found := path.lstat()).st_ino: found.st_blocks * 512 for path in folder.rglob("*")}
    new = sizes.keys() - seen
    seen |= new
    return sum(map(sizes.__getitem__, new))
