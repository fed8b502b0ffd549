"""Fills the HTML templates, which escape every value, and writes the pages."""

import html
import math
import posixpath
from functools import cache
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from ..model.places import RUNS
from ..views import caveats, text
from ..views.comparison import interval_of
from ..views.marks import marks_of, paired_marks
from ..views.provenance import describe_backends, describe_build, describe_host
from .charts import Dot, samples_chart

_HERE = Path(__file__).parent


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
        formats = (
            text.change,
            text.number,
            text.duration,
            text.duration_range,
            text.rate,
            text.ratio,
            text.threads_label,
        )
        words = (describe_backends, describe_build, describe_host, interval_of)
        others = (circle, link, marks_of, paired_marks, samples_chart, math.log)
        for function in (*formats, *words, *others):
            self._environment.filters[function.__name__] = function
        self._environment.filters["caveat"] = caveats.of_finding
        self._environment.globals |= {"NOTHING": text.NOTHING, "RUNS": RUNS.as_posix()}
        for name in ("static/site.css", "static/site.js"):
            self.save(name, (_HERE / name).read_bytes())

    def write(self, path: str, template: str, **values: object) -> None:
        page = self._environment.get_template(f"{template}.html.j2")
        self.save(path, page.render(values, here=posixpath.dirname(path)).encode())

    def save(self, path: str, content: bytes) -> None:
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / path).write_bytes(content)


def circle(dot: Dot) -> Markup:
    """A page has hundreds, and a template would escape each of their numbers."""
    place, kind = f'cx="{dot.x}%" cy="{100 - dot.y:.1f}%"', ' class="hollow"' * dot.hollow
    return Markup(f'<circle {place} r="3.2"{kind}><title>{html.escape(dot.title)}</title></circle>')


@cache
def link(path: str, folder: str) -> str:
    """Relative, so that the site works from a disk and under any prefix."""
    return quote(posixpath.relpath(f"/{path}", f"/{folder}"))
