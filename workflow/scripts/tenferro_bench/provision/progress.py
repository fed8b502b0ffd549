"""Progress on stderr: a bar on a terminal, an occasional line anywhere else."""

import time
from types import TracebackType
from typing import Self

from rich import progress
from rich.console import Console


class Progress:
    def __init__(self, title: str, total: int, *, ticking: bool = False) -> None:
        """A ticking bar redraws itself from a thread, which must never run beside a clock."""
        self._title, self._total, self._done = title, total, 0
        self._console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[detail]}", markup=False),
            console=self._console,
            auto_refresh=ticking,
            refresh_per_second=1,
        )
        self._task = self._bar.add_task(title, total=total, detail="")
        self._shown = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bar.start()
        else:
            self._show("")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if kind is None:
            self._show("")
        if self._console.is_terminal:
            self._bar.stop()

    def advance(self, detail: str) -> None:
        self._done = min(self._done + 1, self._total)
        if time.monotonic() - self._shown > (0.25 if self._console.is_terminal else 5):
            self._show(detail)

    def _show(self, detail: str) -> None:
        self._shown = time.monotonic()
        if self._console.is_terminal:
            self._bar.update(self._task, completed=self._done, detail=detail, refresh=True)
        else:
            line = f"{self._title}: {self._done}/{self._total} {detail}"
            self._console.out(line.rstrip(), highlight=False)
