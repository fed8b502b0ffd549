"""Keeps one worker process at a time, and starts a new one whenever the last was dismissed."""

from contextlib import ExitStack
from typing import BinaryIO

from .sentinels import Sentinels
from .watch import Watch
from .worker import Launch, Worker, started


class WrongBuild(Exception):
    """The worker is not the one that was asked for. No row of it may be kept."""


class Crew:
    def __init__(self, launch: Launch, log: BinaryIO) -> None:
        self.launch, self.log = launch, log
        self.blas: set[str] | None = None
        self.sentinels = Sentinels(launch.cpus)
        self._stack = ExitStack()
        self._current: tuple[Worker, Watch] | None = None

    def current(self) -> tuple[Worker, Watch]:
        if self._current is None:
            worker = self._stack.enter_context(started(self.launch, self.log))
            if self.launch.build not in (None, worker.hello.build):
                raise WrongBuild(
                    f"asked for build {self.launch.build}, but the worker is {worker.hello.build}"
                )
            self._current = worker, Watch(worker.pid, self.launch)
        return self._current

    def dismiss(self) -> None:
        if self._current and (blas := self._current[1].blas()) is not None:
            self.blas = blas | (self.blas or set())
        self._current = None
        self._stack.close()
