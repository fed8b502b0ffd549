"""Writes Markdown. Every value is escaped, unless it is Markup."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2
import tabulate

from ...model.base import printable
from ...model.fingerprint import fingerprint
from ...model.manifest import Entry
from ...model.text import counted, duration, percent
from ..views import SENTENCES
from ..views.table import Cell, Heading, Table

# An underscore between letters is no emphasis, and left alone it keeps case ids searchable.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^>|^[-+](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_LINKED = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=GH-)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)")
"""GitHub makes a mention or a link of these even if they are escaped, but not across a comment."""
_COLOURS = {"slower": "red", "faster": "green"}
_TEMPLATES = Path(__file__).with_name("templates")

# The widths would otherwise depend on whether wcwidth is installed.
tabulate.WIDE_CHARS_MODE = False


class Markup(str):
    """Markdown that is ours."""


def markdown(text: str) -> str:
    """Text that reads the same in a paragraph, a heading or a table cell."""
    escaped = _MARKUP.sub(lambda found: "\\" + found[0], printable(text))
    escaped = _LIST_NUMBER.sub(r"\1\\\2", escaped).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"\r\n|\r|\n", "<br>", _LINKED.sub("<!---->", escaped))


def aligned(headings: Sequence[Heading], rows: Sequence[Sequence[str]]) -> Markup:
    """A table of cells that are Markdown already."""
    texts = [markdown(each.text) for each in headings]
    sides = ["right" if each.numeric else "left" for each in headings]
    return Markup(tabulate.tabulate(rows, texts, "pipe", disable_numparse=True, colalign=sides))


class Page:
    def __init__(self) -> None:
        self._linked: set[str] = set()

    def fill(self, template: str, **values: object) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_TEMPLATES),
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: value if isinstance(value, Markup) else markdown(str(value)),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        filters: list[Callable[..., object]] = [counted, duration, percent, self.link, self.table]
        environment.filters |= {each.__name__: each for each in filters} | {"raw": Markup}
        return environment.get_template(template).render(SENTENCES | values)

    def link(self, entry: Entry) -> Markup:
        self._linked.add(_anchor(entry))
        return Markup(f"[{markdown(entry.case.id)}](#{_anchor(entry)})")

    def anchored(self, entry: Entry, cell: str) -> str:
        """Only a row that the page has linked to by now gets an anchor."""
        name = _anchor(entry)
        return f'<a id="{name}"></a>{cell}' if name in self._linked else cell

    def table(self, table: Table) -> Markup:
        return aligned(table.headings, [list(map(self._cell, row)) for row in table.rows])

    def _cell(self, cell: Cell) -> str:
        if cell.entry:
            return self.link(cell.entry)
        if cell.verdict:  # GitHub strips colours from HTML, and keeps them in mathematics.
            value = cell.text.replace("×", r"\times")
            words = f"{cell.verdict} ({markdown(cell.note)})" if cell.note else cell.verdict
            return rf"$${{\color{{{_COLOURS[cell.verdict]}}}{value}}}$$ {words}"
        return markdown(cell.in_words)


def _anchor(entry: Entry) -> str:
    """Ids may be any text, so a row's link target is a fingerprint."""
    return f"row-{fingerprint(entry.case.id, entry.backend, entry.threads)[:10]}"
