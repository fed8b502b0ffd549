"""What is shown of a watched branch and of its regressions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from ...model import text
from ...model.comparison import RowName
from ...model.text import NOTHING, counted
from ...model.watch import Regression, RowChange, Watch
from ...store.watches import StoredWatch
from .commands import Commands
from .table import Cell, Table, numeric

FRESH_FOR = timedelta(days=2)
"""One night may be lost without harm."""
_MOST_CLOSED = 10


@dataclass(frozen=True)
class RegressionView:
    stored: StoredWatch
    found: Regression

    about_suspects = (
        "Any of these may be the first, since all but the last could not be built or judged:"
    )

    @property
    def page(self) -> Path:
        return self.stored.file_of(self.found, ".md")

    @property
    def state(self) -> str:
        if self.found.state != "open":
            return self.found.state
        earlier = self.found.announced and self.found.found < (self.stored.watch.done_at or "")
        return "lasting" if earlier else "new"

    @property
    def since(self) -> str:
        if self.found.closed_at:
            return f"at {self.found.closed_at[:12]}"
        return f"since {self.found.found[:10]}"

    @property
    def cases(self) -> str:
        return _cases(change.row for change in self.found.changes)

    @property
    def commit(self) -> str:
        found = self.found
        if not found.suspects:
            return f"no single commit from {found.good.label} to {found.bad.label}"
        commit, subject = list(found.suspects.items())[-1]
        several = len(found.suspects) > 1
        start = f"one of {len(found.suspects)} commits, at the latest " if several else ""
        return f"{start}{commit[:12]} {subject}".rstrip()

    @property
    def title(self) -> str:
        found, ratio = self.found, self.found.changes[0].ratio
        if found.kind == "allocations":
            return f"{self.size.capitalize()} in {self.cases}, with {self.commit}"
        if not ratio:
            return f"Failure of {self.cases}, with {self.commit}"
        size = f"{found.kind.capitalize()} of {text.change(ratio)} in {self.cases}"
        return f"{size}, with {self.commit}"

    @property
    def origin(self) -> list[str]:
        found = self.found
        sentences = [
            f"Found on {found.found[:10]} on {self.stored.report.profile}, "
            f"from {found.good.describe()} to {found.bad.describe()}."
        ]
        if found.changes[0].ratio:
            sentences.append(
                'Both sides took turns on one machine. "Now" is the change at the last commit '
                "that was judged."
            )
        return sentences

    @property
    def size(self) -> str:
        return _size(self.found.changes[0])

    @property
    def changes(self) -> Table:
        def row(change: RowChange) -> list[Cell | str]:
            name, now = change.row, Cell.of(change.now, text.change)
            return [name.case, name.suite, name.backend, Cell.of(name.threads), _size(change), now]

        figures = numeric("Threads", "Change (95% interval)", "Now")
        return Table.of(["Case", "Suite", "Backend", *figures], map(row, self.found.changes))

    @property
    def functions(self) -> Table:
        rows = self.found.cause.functions if self.found.cause else ()
        return Table.of(["Function", *numeric("Per call"), "Source"], rows)

    @property
    def function(self) -> str:
        return next((row[0].text for row in self.functions.rows), NOTHING)

    @property
    def commands(self) -> dict[str, str]:
        found, stored = self.found, self.stored
        commands = Commands.of(found.changes[0].row, stored.report.profile, stored.watch)
        wanted = ["compare", "explain"] if found.changes[0].ratio else ["compare"]
        return {name: commands.between(found.good, found.bad)[name] for name in wanted}


def _cases(rows: Iterable[RowName]) -> str:
    first, *others = text.distinct(row.case for row in rows)
    return f"{first} and {counted(len(others), 'more case')}" if others else first


def _size(change: RowChange) -> str:
    if change.ratio and change.interval:
        return text.change_within(change.ratio, change.interval)
    return f"{change.allocations:g} more allocations per call" if change.allocations else "fails"


@dataclass(frozen=True)
class WatchView:
    stored: StoredWatch
    now: datetime

    @property
    def watch(self) -> Watch:
        return self.stored.watch

    @property
    def regressions(self) -> list[RegressionView]:
        """The newest first: the open ones, and then the last that were closed."""
        closed = [each for each in self.watch.regressions if each.state != "open"]
        shown = [*closed[-_MOST_CLOSED:], *self.watch.open]
        return [RegressionView(self.stored, each) for each in reversed(shown)]

    @property
    def fresh_until(self) -> datetime:
        return datetime.fromisoformat(self.watch.last_good or self.watch.started) + FRESH_FOR

    @property
    def unfinished(self) -> str:
        if not (problem := self.watch.problem):
            return ""
        return f"The pass of {_minute(self.watch.started)} did not finish: {problem}"

    @property
    def last_good(self) -> str:
        if not (stamp := self.watch.last_good):
            return "No pass has finished yet"
        days = (self.now - datetime.fromisoformat(stamp)).days
        age = counted(days, "day") if days > 0 else "less than a day"
        return f"The last good pass was on {_minute(stamp)}, {age} before {self.now:%Y-%m-%d}"

    @property
    def facts(self) -> list[str]:
        judged = self.watch.judged and f"The last commit judged is {self.watch.judged[-1][:12]}"
        doubts = [
            f"Not judged: {_cases(each.rows)}, because {each.reason}"
            for each in self.watch.not_judged
        ]
        return [
            each
            for each in (self.unfinished, self.last_good, judged, *doubts, self.watch.note)
            if each
        ]


def _minute(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"
