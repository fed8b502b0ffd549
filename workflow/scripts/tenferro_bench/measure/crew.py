"""Keeps one worker process at a time, and starts a new one whenever the last was dismissed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import BinaryIO

from ..provision.cuda import KERNEL_CACHE
from ..provision.environments import Unavailable
from .attempt import Attempt
from .room import TooLarge
from .sentinels import Sentinels
from .watch import Watch
from .worker import COMPILED, Crash, Failure, Launch, Unsupported, Worker, started


class WrongBuild(Exception):
    """The worker is not the one that was asked for. No row of it may be kept."""

    def __init__(self, asked: str, found: str | None) -> None:
        super().__init__(f"asked for build {asked}, but the worker is {found}")
        self.asked = asked


class Crew:
    def __init__(self, launch: Launch, log: BinaryIO) -> None:
        self.launch, self.log = launch, log
        self.blas: set[str] | None = None
        self.sentinels = Sentinels(launch.cpus)
        self._stack = ExitStack()
        self._current: tuple[Worker, Watch] | None = None
        self._cannot_start: str | None = None

    def current(self) -> tuple[Worker, Watch]:
        if self._current is None:
            worker = self._stack.enter_context(started(self.launch, self.log))
            if self.launch.build and self.launch.build != worker.hello.build:
                self.dismiss()
                raise WrongBuild(self.launch.build, worker.hello.build)
            self._current = worker, Watch(worker.descendants, self.launch)
        return self._current

    def guarded(self, attempt: Attempt, step: Callable[[Worker, Watch], object]) -> None:
        """Takes a step of an open attempt. Whatever goes wrong closes it, and costs no other."""
        if not attempt.open:
            return
        try:
            if not self._cannot_start:  # Trying once a case could take a time-out each.
                worker, watch = self.current()
        except (Failure, Unavailable) as error:
            self._cannot_start = str(error)
        if self._cannot_start:
            attempt.close("failed", self._cannot_start)
            return

        inherited = worker.loads > 0
        try:
            step(worker, watch)
        except Unsupported as reason:
            attempt.close("unsupported", str(reason))
        except (TooLarge, Unavailable) as reason:
            attempt.close("unavailable", str(reason))
        except Failure as failure:
            self.dismiss()
            if isinstance(failure, Crash) and failure.during == "load" and inherited:
                # A load also frees the case before, which may be the one at fault.
                self.guarded(attempt, step)
            else:
                self.log.write(f"{attempt.task.workload.op} failed: {failure}\n".encode())
                attempt.close("failed", str(failure))

    @contextmanager
    def from_cold(self) -> Iterator[None]:
        """The block has a new process to itself, which finds no kernels compiled."""
        self.dismiss()
        usual = self.launch
        kept = usual.paths.keys() - {KERNEL_CACHE, COMPILED}
        self.launch = replace(usual, paths={name: usual.paths[name] for name in kept})
        try:
            yield
        finally:
            self.dismiss()
            self.launch = usual

    def pause(self) -> None:
        """A library's idle threads spin, and would slow whoever is timed next."""
        if self._current:
            self._current[1].pause()

    def resume(self) -> None:
        if self._current:
            self._current[1].resume()

    def dismiss(self) -> None:
        self.resume()
        if self._current and (blas := self._current[1].blas()) is not None:
            self.blas = blas | (self.blas or set())
        self._current = None
        self._stack.close()
