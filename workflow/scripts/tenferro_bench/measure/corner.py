"""One side of a comparison: its worker, which runs only in its turn, in a new layout a pair."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..provision.layouts import Layouts
from .attempt import Attempt
from .crew import Crew
from .watch import Watch
from .worker import Worker


class Corner:
    def __init__(self, index: int, crew: Crew, layouts: Layouts | None, scratch: Path) -> None:
        self.index, self.crew = index, crew
        self.layout: int | None = None
        self.layouts = layouts
        self._copy = scratch.absolute() / f"worker{index:03}"

    def next_layout(self) -> None:
        if self.layouts:
            layout = self.layouts.take()
            # A copy, so that neither side's file has had longer to settle in memory.
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            self._copy.unlink(missing_ok=True)
            shutil.copy(layout, self._copy)
            self.layout = int(layout.name)
            self.crew.launch = replace(self.crew.launch, command=(str(self._copy),))

    def turn(self, attempt: Attempt, step: Callable[[Attempt, Worker, Watch], object]) -> None:
        self.crew.resume()
        self.crew.guarded(attempt, partial(step, attempt))
        self.crew.pause()
