"""Copies files for cargo, which goes by their times: one that is unchanged keeps its time."""

from collections.abc import Mapping
from pathlib import Path

from .adapters import crate_files


def mirror(origin: Path, copy: Path) -> None:
    mirror_files({name: origin / name for name in crate_files(origin)}, copy)


def mirror_files(files: Mapping[str, Path], copy: Path) -> None:
    """Copies those that differ to their names in the folder, and removes any others.

    The lock file stays, so that the next build resolves as the last did.
    """
    copy.mkdir(parents=True, exist_ok=True)
    for name in set(crate_files(copy)) - set(files):
        (copy / name).unlink()
    for name, path in files.items():
        write_if_changed(copy / name, path.read_bytes())


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
