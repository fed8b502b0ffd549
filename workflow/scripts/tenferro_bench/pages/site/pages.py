"""Fills the HTML templates, which escape every value, and writes the pages."""

import json
import math
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote, urlencode

import jinja2
import yaml
from markupsafe import Markup, escape

from ...model import text
from ...model.base import printable
from ...model.places import RUNS
from ...store.folders import FILES
from ..views import SENTENCES
from ..views.marks import marks_of
from ..views.provenance import describe_backends, describe_build, describe_host
from ..views.ratios import regime_name
from ..views.table import Cell, Table
from .charts import samples_chart
from .places import folder_of_run, row_name

_HERE = Path(__file__).parent
_TERM = re.compile(r'<abbr class="tag[^"]*" title="[^"]*">([^<]*)</abbr>')
_LONG_REASON = re.compile(r'<span class="reason">([^<]{50,})</span>')
_MOST_REPEATS = 3
_REACH = 2
"""The ratio at which a bar ends. A longer scale would leave no room for the intervals."""
_FACETS = ("threads", "backend", "operation")


class Pages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_HERE / "templates"),
            autoescape=True,
            auto_reload=False,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        filters: list[Callable[..., object]] = [
            *(text.change, text.change_range, text.duration, text.duration_range, text.ratio),
            *(text.threads_label, describe_backends, describe_build, describe_host, marks_of),
            *(regime_name, row_name, with_notes),
            *(as_data, bar_position, facets_in, folder_of_run, link, samples_chart, tag, terms_in),
        ]
        self._environment.filters |= {each.__name__: each for each in filters}
        self._environment.globals |= {
            **SENTENCES,
            "RUNS": RUNS.as_posix(),
            "RUN_FILES": FILES,
            "REACH": _REACH,
            "filtered": filtered,
        }

    def write(self, path: str, template: str, **values: object) -> None:
        page = self._environment.get_template(f"{template}.html.j2")
        self.save(path, page.render(values, here=posixpath.dirname(path)).encode())

    def save(self, path: str, content: bytes) -> None:
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / path).write_bytes(content)

    def save_static_files(self) -> None:
        from plotly.offline import get_plotlyjs

        for path in (_HERE / "static").iterdir():
            self.save(f"static/{path.name}", path.read_bytes())
        self.save("static/plotly.min.js", get_plotlyjs().encode())


@lru_cache(100_000)
def link(path: str, folder: str) -> str:
    """Relative, so that the site works from a disk and under any prefix."""
    return quote(posixpath.relpath(f"/{path}", f"/{folder}"))


def filtered(table: str, **facets: object) -> str:
    """The end of a link that opens a table on some of its rows. static/tables.js reads it."""
    return f"?{urlencode({f'{table}.{name}': value for name, value in facets.items()})}#{table}"


def as_data(value: object) -> Markup:
    """For an attribute in single quotes."""
    content = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(str(escape(content)).replace("&#34;", '"'))


@cache
def _terms() -> Mapping[str, str]:
    terms: Mapping[str, str] = yaml.safe_load((_HERE / "terms.yaml").read_bytes())
    return terms


@lru_cache(1000)
def tag(term: str, detail: str = "") -> Markup:
    kind = term if term.islower() and " " not in term else "warning"
    form = Markup('<abbr class="tag {}" title="{}">{}</abbr>')
    return form.format(kind, printable(detail) or _terms().get(term, ""), term)


def terms_in(page: str) -> dict[str, str]:
    used = set(_TERM.findall(page))
    return {term: meaning for term, meaning in _terms().items() if term in used}


def with_notes(rows: Markup) -> tuple[Markup, list[Markup]]:
    """The rows with a number for each long reason that many of them give, and those reasons."""
    counts = Counter(_LONG_REASON.findall(rows))
    notes = [reason for reason, count in counts.items() if count > _MOST_REPEATS]

    def numbered(found: re.Match[str]) -> str:
        if found[1] not in notes:
            return found[0]
        return f'<abbr class="reason" title="{found[1]}">note {notes.index(found[1]) + 1}</abbr>'

    return Markup(_LONG_REASON.sub(numbered, rows)), list(map(Markup, notes))


def facets_in(row: Sequence[Cell], table: Table) -> Mapping[str, object]:
    cells = {heading.text.lower(): cell for heading, cell in zip(table.headings, row, strict=True)}
    statuses = {"status": [cell.status for cell in row if cell.status]}
    return statuses | {name: cells[name].text for name in _FACETS if name in cells}


def bar_position(ratio: float) -> float:
    """In per cent of a bar that ends at `_REACH` and its inverse.

    The square root of the logarithm keeps small changes apart.
    """
    share = max(-1, min(1, math.log(ratio, _REACH)))
    return round(50 + 48 * math.copysign(math.sqrt(abs(share)), share), 1)
