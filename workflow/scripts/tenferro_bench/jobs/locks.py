"""Locks that the kernel holds, so that a killed process leaves none behind."""

import fcntl
import os
import sys
from pathlib import Path
from typing import Self

from ..model.places import WORK

_EVERYONES = Path("/tmp")
"""Every user and checkout can lock this folder itself, and nothing is written. TMPDIR differs."""


class Lock:
    def __init__(self, descriptor: int) -> None:
        self._descriptor: int | None = descriptor

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def hold(path: Path, holder: str) -> Lock:
    """Waits for the lock on a file or a folder. It lasts until its release or the process's end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"Waiting for {holder} to finish", file=sys.stderr, flush=True)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return Lock(descriptor)


def hold_folder() -> Lock:
    return hold(WORK / "lock", "another run in this folder")


def hold_host() -> Lock:
    chosen = os.environ.get("TENFERRO_BENCH_LOCK")
    return hold(Path(chosen) if chosen else _EVERYONES, "another job on this host")
