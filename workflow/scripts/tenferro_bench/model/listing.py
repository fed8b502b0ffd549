"""How a case is named and labelled."""

from fnmatch import fnmatchcase

from pydantic import PositiveInt

from .base import Record


class Route(Record):
    summary: str = ""
    inside: str = ""
    outside: str = ""
    setup: bool = False
    gradients: bool = False
    reuses: bool = False
    counts: bool = False
    nth_call: PositiveInt | None = None
    compiled: bool = False
    """Whether it runs a graph that was compiled before the clock."""


class Labels(Record):
    """How a case reads in a report."""

    operation: str
    dtype: str
    shape: str
    layout: str
    workflow: str = "single"
    group: str = ""
    phase: str = ""
    family: str = ""
    """What its ratios are averaged under, if not its operation's family."""


class Listing(Record):
    """A case, as far as a report needs it."""

    id: str
    section: str
    route: str | None
    labels: Labels
    ops_per_call: PositiveInt = 1
    issues: tuple[int, ...] = ()
    intent: str = ""
    arm: str = ""
    reference_for: str | None = None


def base_route(route: str) -> str:
    """A route may have a variant after a slash, which only its worker need understand."""
    return route.partition("/")[0]


def matches(case_id: str, pattern: str) -> bool:
    """An id stands for itself, even if it looks like a glob."""
    return case_id == pattern or fnmatchcase(case_id, pattern)
