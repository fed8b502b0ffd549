"""Which of a folder's files a program has read, going by their times of last access."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def entries(top: Path, but: Path | None = None) -> Iterator[tuple[str, os.stat_result]]:
    """Each file and folder by its path from `top`. A folder's ends in /. It comes unread."""
    folders = [""]
    while folders:
        yield (folder := folders.pop()) or "/", (top / folder).stat()
        for entry in os.scandir(top / folder):
            if not entry.is_dir(follow_symlinks=False):
                yield f"{folder}{entry.name}", entry.stat(follow_symlinks=False)
            elif Path(entry.path) != but:
                folders.append(f"{folder}{entry.name}/")


def forget(top: Path, but: Path | None = None) -> None:
    """Makes all look unread. Even under `relatime`, the next read is then recorded."""
    for name, stat in list(entries(top, but)):
        if stat.st_atime_ns or name.endswith("/"):
            with suppress(OSError):
                os.utime(f"{top}/{name}", ns=(0, stat.st_mtime_ns), follow_symlinks=False)


def since_forgetting(top: Path, but: Path | None = None) -> set[str]:
    """On a file system that records no reads, everything may have been read."""
    with tempfile.NamedTemporaryFile(dir=top.parent, buffering=0) as probe:
        probe.write(b"?")
        os.utime(probe.name, ns=(0, 0))
        Path(probe.name).read_bytes()
        recorded = Path(probe.name).stat().st_atime_ns
    return {name for name, stat in entries(top, but) if stat.st_atime_ns or not recorded}


def would_be_seen(path: str, read: set[str], *, is_new: bool) -> bool:
    """Whether a change to this file reaches what was read. One that comes or goes is listed."""
    folders = ["/" if folder == Path() else f"{folder}/" for folder in Path(path).parents]
    return path in read or (is_new and not read.isdisjoint(folders))
