"""A worker. It has one process at a time, and starts a new one after the last was stopped."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..build.cuda import KERNEL_CACHE, NO_DRIVER_CACHE
from ..host import disk, surroundings
from ..model.base import Unavailable
from ..model.places import SCRATCH
from ..model.run import Surroundings
from .monitor import Monitor
from .pending import PendingRow
from .process import COMPILED, Crash, Launch, RowFailed, Unsupported, WorkerProcess, started
from .room import TooLarge

_LOOK_S = 0.05
"""The system counts its CPUs' time in ticks of 10 ms."""


class Worker:
    def __init__(self, launch: Launch, log: BinaryIO) -> None:
        self.launch, self.log = launch, log
        self.libraries: set[Path] | None = None
        """Its BLAS and OpenMP. None where that cannot be seen."""
        self.surroundings: list[Surroundings] = []
        self._stack = ExitStack()
        self._current: tuple[WorkerProcess, Monitor] | None = None
        self._cannot_start: str | None = None

    def current(self) -> tuple[WorkerProcess, Monitor]:
        if self._current is None:
            process = self._stack.enter_context(started(self.launch, self.log))
            self._current = process, Monitor(process.descendants, self.launch)
        return self._current

    def _guarded(
        self, pending: PendingRow, step: Callable[[WorkerProcess, Monitor], object]
    ) -> None:
        """Takes a step of an open row. Whatever goes wrong closes that row, and no other."""
        if not pending.open:
            return
        try:
            if not self._cannot_start:  # A new try per case could cost a time-out per case.
                process, monitor = self.current()
        except (RowFailed, Unavailable) as error:
            self._cannot_start = str(error)
        if self._cannot_start:
            pending.close("failed", self._cannot_start)
            return

        had_a_case = process.loads > 0
        try:
            step(process, monitor)
        except Unsupported as reason:
            pending.close("unsupported", str(reason))
        except (TooLarge, Unavailable) as reason:
            pending.close("unavailable", str(reason))
        except RowFailed as failure:
            self.stop()
            disk.require_room(SCRATCH, str(failure))
            if isinstance(failure, Crash) and failure.during == "load" and had_a_case:
                # A load also frees the case before, which may be the one at fault.
                self._guarded(pending, step)
            elif (
                isinstance(failure, Crash)
                and self.launch.package
                and (failure.during, failure.status) == ("load", 0)
            ):
                pending.close("unsupported", "its id varies between processes, so it is left out")
            else:
                self.log.write(f"{pending.task.workload.op} failed: {failure}\n".encode())
                pending.close("failed", str(failure))

    def turn(self, pending: PendingRow, step: Callable[[WorkerProcess, Monitor], object]) -> None:
        """The worker is paused between turns, since a library's idle threads spin."""
        if self._current:
            self._current[1].resume()
        self._guarded(pending, step)
        if self._current:
            self._current[1].pause()

    def try_again(self) -> None:
        """Stops it, and forgets that it could not start."""
        self.stop()
        self._cannot_start = None

    def look_around(self) -> None:
        """Call it while no worker runs."""
        with surroundings.observed(self.surroundings, _LOOK_S):
            pass

    @contextmanager
    def from_cold(self) -> Iterator[None]:
        """The block has a new process to itself, which finds no kernels compiled."""
        self.stop()
        usual = self.launch
        kept = usual.paths.keys() - {KERNEL_CACHE, COMPILED}
        env = {**usual.env, **(NO_DRIVER_CACHE if usual.card else {})}
        self.launch = replace(usual, env=env, paths={name: usual.paths[name] for name in kept})
        try:
            yield
        finally:
            self.stop()
            self.launch = usual

    def stop(self) -> None:
        if self._current:
            _, monitor = self._current
            monitor.resume()
            if (found := monitor.libraries()) is not None:
                self.libraries = found | (self.libraries or set())
        self._current = None
        self._stack.close()
