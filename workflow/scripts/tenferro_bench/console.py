"""What the harness says to the user. All of it goes to stderr."""

import sys
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def error(cause: object) -> None:
    mend = ". Mend that, and the same command resumes." if isinstance(cause, OSError) else ""
    say(f"error: {cause}{mend}")


class Progress:
    """A bar on a terminal, and an occasional line anywhere else."""

    def __init__(self, title: str, total: int, *, ticking: bool = False) -> None:
        """A ticking bar redraws itself from a thread, which must never run beside a clock."""
        self._title, self._total, self._done = title, total, 0
        self._bar = _bar(title, total, ticking) if sys.stderr.isatty() else None
        self._shown = time.monotonic()

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        else:
            self._show("")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if kind is None:
            self._show("")
        if self._bar:
            self._bar.stop()

    def advance(self, detail: str) -> None:
        self._done = min(self._done + 1, self._total)
        if time.monotonic() - self._shown > (0.25 if self._bar else 5):
            self._show(detail)

    def _show(self, detail: str) -> None:
        self._shown = time.monotonic()
        if bar := self._bar:
            bar.update(bar.task_ids[0], completed=self._done, detail=detail, refresh=True)
        else:
            line = f"{self._title}: {self._done}/{self._total} {detail}"
            say(line.rstrip())


def _bar(title: str, total: int, ticking: bool) -> "rich.progress.Progress":
    from rich import console, progress  # Most jobs draw no bar, and this is a tenth of their time.

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=console.Console(stderr=True),
        auto_refresh=ticking,
        refresh_per_second=1,
    )
    bar.add_task(title, total=total, detail="")
    return bar
