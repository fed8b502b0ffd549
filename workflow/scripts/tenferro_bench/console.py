"""What the harness says to the user. All of it goes to stderr."""

import os
import sys
import textwrap
import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Self

from .model import crate
from .model.base import Stop, printable

if TYPE_CHECKING:
    import rich.console
    import rich.progress


def say(text: str, style: str = "") -> None:
    """The style is one of Rich's. Only a terminal gets it, and with NO_COLOR it has no colour."""
    text = printable(crate.with_paths_shown(text)).replace("\r", "\\r")
    if style and sys.stderr.isatty():
        _rich().print(text, style=style, markup=False, emoji=False, highlight=False, soft_wrap=True)
    else:
        print(text, file=sys.stderr, flush=True)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> None:
    """Where it is wider than the terminal, each row becomes a paragraph."""
    from tabulate import tabulate

    sides = ["right" if each else "left" for each in numeric]
    lines = tabulate(rows, headings, "plain", disable_numparse=True, colalign=sides).splitlines()
    width = _rich().width if sys.stderr.isatty() or "COLUMNS" in os.environ else sys.maxsize
    say("")
    if max(map(len, lines)) <= width:
        say(lines[0], "bold")
        say("\n".join(lines[1:]))
        return
    say(f"{headings[0]}:", "bold")
    for first, *cells in rows:
        named = (f"{name}: {cell}" for name, cell in zip(headings[1:], cells, strict=True) if cell)
        lines = textwrap.wrap(first, width, initial_indent="  ", subsequent_indent="  ")
        for each in named:
            lines += textwrap.wrap(each, width, initial_indent="    ", subsequent_indent="      ")
        say("\n".join(lines))


def _rich() -> "rich.console.Console":
    # Most jobs have no terminal, and this import would take a tenth of their time.
    from rich.console import Console

    return Console(stderr=True)


def error(cause: object) -> None:
    if isinstance(cause, Stop) and cause.is_said:
        return
    mend = ". Mend that, and the same command resumes." if isinstance(cause, OSError) else ""
    say(f"error: {cause}{mend}")


class _Pace:
    """When a log gets its next line of progress. The gaps double, so that an hour gives a dozen."""

    def __init__(self) -> None:
        self._next_s, self._gap_s = time.monotonic() + 10, 20.0
        self._kinds: set[str] = set()

    def is_new(self, title: str) -> bool:
        """Whether it is the first step of its kind, by its first word."""
        kind = title.partition(" ")[0]
        if kind in self._kinds:
            return False
        self._kinds.add(kind)
        return True

    def is_due(self) -> bool:
        if due := time.monotonic() >= self._next_s:
            self._next_s, self._gap_s = time.monotonic() + self._gap_s, min(2 * self._gap_s, 600)
        return due


@cache
def _pace() -> _Pace:
    return _Pace()


class Progress:
    """A bar on a terminal, and an occasional line anywhere else."""

    def __init__(self, title: str, total: int, *, ticking: bool = False) -> None:
        """A ticking bar redraws itself from a thread, so never use one while timing."""
        self._title, self._total, self._done = title, total, 0
        self._bar = _bar(title, total, ticking) if sys.stderr.isatty() else None
        self._shown = time.monotonic()

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        elif _pace().is_new(self._title):
            say(self._title)
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._draw(self._bar, "")
            self._bar.stop()

    def advance(self, detail: str) -> None:
        self._done = min(self._done + 1, self._total)
        if not self._bar and _pace().is_due():
            say(f"{self._title}: {self._done}/{self._total} {detail}".rstrip())
        elif self._bar and time.monotonic() - self._shown > 0.25:
            self._draw(self._bar, detail)

    def _draw(self, bar: "rich.progress.Progress", detail: str) -> None:
        self._shown = time.monotonic()
        bar.update(bar.task_ids[0], completed=self._done, detail=detail, refresh=True)


def _bar(title: str, total: int, ticking: bool) -> "rich.progress.Progress":
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=_rich(),
        auto_refresh=ticking,
        refresh_per_second=1,
    )
    bar.add_task(printable(title), total=total, detail="")
    return bar
