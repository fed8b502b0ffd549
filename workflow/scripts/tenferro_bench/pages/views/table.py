"""A table, before it is rendered."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ...model.manifest import Entry
from ...model.text import NOTHING


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """What it is sorted by."""
    note: str = ""
    status: str = ""
    """The row's status, which colours the text."""
    verdict: str = ""
    """Stands beside a ratio, and colours it."""
    entry: Entry | None = None
    """The row that it links to."""

    @property
    def in_words(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text

    @classmethod
    def of(cls, value: float | None, written: Callable[[float], str] = str) -> "Cell":
        return cls(NOTHING) if value is None else cls(written(value), value)

    @classmethod
    def case(cls, entry: Entry) -> "Cell":
        return cls(entry.case.id, entry=entry)


@dataclass(frozen=True)
class Heading:
    text: str
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(cls, headings: Iterable[Heading | str], rows: Iterable[Iterable[Cell | str]]) -> "Table":
        return cls(
            [each if isinstance(each, Heading) else Heading(each) for each in headings],
            [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in rows],
        )

    def first(self, most: int) -> "Table":
        """With a last row that counts the others."""
        if len(self.rows) <= most:
            return self
        rest = [f"and {len(self.rows) - most} more", *[""] * (len(self.headings) - 1)]
        return Table.of(self.headings, [*self.rows[:most], rest])


def numeric(*headings: str) -> list[Heading]:
    return [Heading(text, numeric=True) for text in headings]
