"""Locks that the kernel holds, so that a killed process leaves none behind.

A process takes them in this order: the cache, the watch, the current folder, the host, and a
part of the cache.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self
from weakref import WeakSet

from .. import console
from ..model.places import STATE, as_typed, cache

_EVERYONES = Path("/tmp")
"""Every user and checkout can lock this folder itself, and nothing is written. TMPDIR differs."""
_OF_THE_CACHE = ".tenferro-bench.lock"
"""A file, since NFS shares no lock on a folder between machines."""


class Lock:
    """On a file or a folder. It lasts until its release or the process's end."""

    def __init__(self, path: Path, *, shared: bool = False) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        mode = os.O_RDONLY if path.is_dir() else os.O_CREAT | (os.O_RDONLY if shared else os.O_RDWR)
        self._descriptor: int | None = os.open(path, mode, 0o666)

    @property
    def is_open(self) -> bool:
        return self._descriptor is not None

    def take(self, kind: int) -> bool:
        assert self._descriptor is not None
        try:
            fcntl.flock(self._descriptor, kind)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def hold(path: Path, holder: str, *, shared: bool = False) -> Lock:
    """Waits for the lock. Any number of processes may hold a `shared` one at once."""
    lock, kind = Lock(path, shared=shared), fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    if not lock.take(kind | fcntl.LOCK_NB):
        console.say(f"Waiting for {holder} to finish")
        lock.take(kind)
    return lock


def hold_if_free(path: Path) -> Lock | None:
    if (lock := Lock(path)).take(fcntl.LOCK_EX | fcntl.LOCK_NB):
        return lock
    lock.release()
    return None


_uses_of_the_cache: WeakSet[Lock] = WeakSet()


def use_cache() -> Lock:
    """Held from before a command plans until it ends, so that `clean` waits for it."""
    _uses_of_the_cache.add(lock := hold(cache() / _OF_THE_CACHE, "`clean`", shared=True))
    return lock


@contextmanager
def cache_to_ourselves() -> Iterator[bool]:
    """Gives whether no other command uses the cache. None can then start until the block ends."""
    ours = [lock for lock in _uses_of_the_cache if lock.is_open]
    for lock in ours:
        lock.take(fcntl.LOCK_UN)
    try:
        with hold_if_free(cache() / _OF_THE_CACHE) or nullcontext() as alone:
            yield bool(alone)
    finally:
        for lock in ours:
            lock.take(fcntl.LOCK_SH)


def hold_cache() -> Lock:
    return hold(cache() / _OF_THE_CACHE, "the commands that use the cache")


def hold_watch() -> Lock:
    return hold(STATE / "watch/lock", "another `watch` in this folder")


def hold_folder() -> Lock:
    return hold(STATE / "lock", "another run in this folder")


def hold_host() -> Lock:
    chosen = os.environ.get("TENFERRO_BENCH_LOCK")
    return hold(as_typed(chosen) if chosen else _EVERYONES, "another job on this host")
