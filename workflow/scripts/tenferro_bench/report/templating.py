"""Fills a Markdown template. Every value is escaped, unless it is Markup."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import jinja2

from ..model.places import PACKAGE
from .text import counted, duration, markdown, ratio

T = TypeVar("T")
Filters = Mapping[str, Callable[..., Any]]

_TEMPLATES = PACKAGE / "report/templates"


class Markup(str):
    """Markdown that is ours."""


def fill(template: str, filters: Filters, /, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else markdown(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"raw": Markup, "counted": counted, "duration": duration, "ratio": ratio}
    environment.filters |= filters
    return environment.get_template(template).render(values)


def distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
