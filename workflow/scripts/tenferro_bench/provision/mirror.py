"""Copies files for cargo, which goes by their times: one that is unchanged keeps its time."""

from collections.abc import Collection
from pathlib import Path

from .adapters import crate_files


def mirror(origin: Path, copy: Path, names: Collection[str] = ()) -> None:
    """Copies what differs of the named files, by default all, and removes any others.

    The lock file stays, so that the next build resolves as the last did.
    """
    names = names or crate_files(origin)
    copy.mkdir(parents=True, exist_ok=True)
    for name in set(crate_files(copy)) - set(names):
        (copy / name).unlink()
    for name in names:
        write_if_changed(copy / name, (origin / name).read_bytes())


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
