"""How a case is named and labelled."""

import glob
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from pydantic import PositiveInt

from .base import Record

FLOOR = "(floor)"
"""The section of the least calls that a run adds. No report has a table of them."""


class Route(Record):
    summary: str = ""
    inside: str = ""
    outside: str = ""
    setup: bool = False
    gradients: bool = False
    reuses: bool = False
    counts: bool = False
    nth_call: PositiveInt | None = None
    most_rounds: PositiveInt | None = None
    compiled: bool = False
    """Whether it runs a graph that was compiled before the clock."""
    extra_work: str = ""
    """What it plans, computes or allocates in each call besides the operation."""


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

    def answers_to(self, pattern: str) -> bool:
        """By its id, section or group. An einsum instance's name stands for all its paths."""
        labels = self.labels
        instance = self.id == f"{labels.operation}/{self.section}" and matches(
            labels.operation, pattern
        )
        among = pattern in (f"section:{self.section}", f"group:{labels.group}")
        return instance or among or matches(self.id, pattern)


def base_route(route: str) -> str:
    """A route may have a variant after a slash, which only its worker need understand."""
    return route.partition("/")[0]


def matches(case_id: str, pattern: str) -> bool:
    """An id stands for itself, even if it looks like a glob."""
    return case_id == pattern or fnmatchcase(case_id, pattern)


def patterns_in(typed: Iterable[str], ids: Collection[str]) -> list[str]:
    """Splits each text at its commas, except within one of these ids.

    An id comes back as `exactly` writes it, so that it matches nothing else.
    """
    known = {spelling: exactly(each) for each in ids for spelling in (exactly(each), each)}
    most_parts = 1 + max((each.count(",") for each in ids), default=0)

    def first_word(parts: list[str]) -> tuple[str, int]:
        """The longest id at the start, or else the first part. Also how many parts it takes."""
        for count in range(min(most_parts, len(parts)), 0, -1):
            joined = ",".join(parts[:count])
            for spelling in (joined, joined.strip()):
                if spelling in known:
                    return known[spelling], count
        return parts[0].strip(), 1

    found = []
    for text in typed:
        parts = text.split(",")
        while parts:
            word, count = first_word(parts)
            found.append(word)
            del parts[:count]
    return list(filter(None, found))


def exactly(case_id: str) -> str:
    return glob.escape(case_id)
