"""`clean`"""

import shutil
from pathlib import Path

from ..model import locks
from ..model.places import cache
from . import options

_MADE_AGAIN = (
    "builds",
    "cargo",
    "clones",
    "downloads",
    "envs",
    "julia",
    "kernels",
    "references",
    "snapshots",
)
"""Named one by one, since the cache may be any folder.

The host's token and the notes on adapters that do not fit stay, so stored rows are still found.
"""


def clean(dry_run: options.DryRun = False) -> None:
    """Free the builds, environments and downloads in the cache. Raw runs and reports stay."""
    with locks.hold_cache(), locks.hold_host():
        seen, total = set[int](), 0
        for folder in filter(Path.is_dir, (cache() / name for name in _MADE_AGAIN)):
            total += (size := _bytes_in(folder, seen))
            print(f"{size / 2**20:10,.0f} MiB  {folder}")
            if not dry_run:
                _remove(folder)
    print(f"{total / 2**20:10,.0f} MiB  {'would be freed' if dry_run else 'freed'}")


def _remove(folder: Path) -> None:
    """Moved aside first, so that an interruption leaves nothing that passes as installed."""
    aside = folder.with_name(".removing")
    shutil.rmtree(aside, ignore_errors=True)
    folder.rename(aside)
    if aside.is_symlink():
        aside.unlink()
    else:
        shutil.rmtree(aside)


def _bytes_in(folder: Path, seen: set[int]) -> int:
    """An environment's files are hard links to the downloads', and count once."""
    sizes = {(found := path.lstat()).st_ino: found.st_blocks * 512 for path in folder.rglob("*")}
    new = sizes.keys() - seen
    seen |= new
    return sum(map(sizes.__getitem__, new))
