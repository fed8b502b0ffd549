"""Locks that the kernel holds, so that a killed process leaves none behind."""

import os
import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


def hold(path: Path, holder: str) -> BaseFileLock:
    """Waits for the lock, which lasts until it is released, dropped or the process ends."""
    lock = FileLock(path, mode=0o666, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for {holder} to finish", file=sys.stderr, flush=True)
        lock.acquire(poll_interval=0.25)
    return lock


def hold_host() -> BaseFileLock:
    """One path for every user and checkout. TMPDIR and the cache differ between them."""
    path = os.environ.get("TENFERRO_BENCH_LOCK") or "/tmp/tenferro-bench.lock"
    return hold(Path(path), "another job on this host")
