"""A worker's process, and every process that it has started, directly or not."""

import os
import secrets
import signal
from collections.abc import Callable
from contextlib import suppress

import psutil

from ..host import system

MARK = "BENCH_WORKER"
"""A worker's children inherit this variable, so it identifies them after their parent has gone."""


class Descendants:
    """Make it before the worker starts, and give the worker `mark`."""

    def __init__(self) -> None:
        self.mark = secrets.token_hex(8)
        self.processes: list[psutil.Process] = []
        self._first = self._latest = system.latest_pid()
        self._seen = set(psutil.pids())
        self._found: Callable[[int], object] = lambda _: None

    def follow(self, pid: int, found: Callable[[int], object]) -> None:
        """`found` is called with the id of each descendant that turns up later."""
        self._seen.add(pid)
        self._found = found
        with suppress(psutil.Error):
            self.processes.append(psutil.Process(pid))

    def refresh(self) -> None:
        # Listing all processes takes as long as a batch. The worker's own start moved the id.
        before, self._latest = self._latest, system.latest_pid()
        if before and self._first != before == self._latest:
            return
        alive = set(psutil.pids())
        self.processes = [process for process in self.processes if process.pid in alive]
        new, self._seen = alive - self._seen, alive
        for pid in sorted(new):
            with suppress(psutil.Error):
                process, parents = psutil.Process(pid), {each.pid for each in self.processes}
                if process.ppid() in parents or (env := process.environ()).get(MARK) == self.mark:
                    self.processes.append(process)
                    self._found(pid)
                elif not env:  # So it seems in the middle of `exec`, and needs another look.
                    self._seen.remove(pid)
                    self._latest = ""

    def kill(self) -> None:
        self.refresh()
        for process in self.processes:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process.pid, signal.SIGKILL)
