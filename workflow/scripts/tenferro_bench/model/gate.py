"""What a project has declared about the changes that fail a comparison."""

from collections.abc import Collection, Mapping
from typing import Annotated, Self, TypeVar

from pydantic import Field, NonNegativeInt, PositiveFloat

from .base import Record
from .listing import Listing, exactly, patterns_in

T = TypeVar("T")


class AcceptedSlowdown(Record):
    cases: tuple[str, ...]
    up_to: PositiveFloat
    """In per cent."""
    reason: Annotated[str, Field(min_length=1)]


class Gate(Record):
    """Each mapping is by a pattern, as `--cases` takes it."""

    thresholds: dict[str, PositiveFloat] = Field(default_factory=dict)
    """The smallest slowdown that matters, in per cent."""
    allocation_limits: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """How many allocations per call a candidate may add."""
    accepted: tuple[AcceptedSlowdown, ...] = ()

    def threshold(self, case: Listing) -> float:
        """As a share. Zero if none was declared."""
        return (_most_specific(self.thresholds, case) or 0) / 100

    def allocation_limit(self, case: Listing) -> int | None:
        return _most_specific(self.allocation_limits, case)

    def acceptance(self, case: Listing) -> AcceptedSlowdown | None:
        by_pattern = {pattern: each for each in self.accepted for pattern in each.cases}
        return _most_specific(by_pattern, case)

    def among(self, cases: Collection[Listing]) -> Self:
        """The gate with only the patterns that match these cases, for their report."""
        ids = {case.id for case in cases}

        def used(*typed: str) -> list[str]:
            patterns = patterns_in(typed, ids) if typed else []
            return [p for p in patterns if any(case.answers_to(p) for case in cases)]

        accepted = [e.model_copy(update={"cases": tuple(used(*e.cases))}) for e in self.accepted]
        return type(self)(
            thresholds={p: size for key, size in self.thresholds.items() for p in used(key)},
            allocation_limits={
                p: n for key, n in self.allocation_limits.items() for p in used(key)
            },
            accepted=tuple(each for each in accepted if each.cases),
        )

    def unmatched(self, cases: Collection[Listing]) -> list[str]:
        """No report holds these patterns, since one may name a private case."""
        accepted = (pattern for each in self.accepted for pattern in each.cases)
        typed = [*self.thresholds, *self.allocation_limits, *accepted]
        patterns = patterns_in(typed, {case.id for case in cases}) if typed else []
        return [p for p in patterns if p != "*" and not any(c.answers_to(p) for c in cases)]


def _most_specific(by_pattern: Mapping[str, T], case: Listing) -> T | None:
    """The value under the id itself, or else under the longest pattern that the case answers to."""
    found = list(filter(case.answers_to, by_pattern))
    if not found:
        return None
    return by_pattern[max(found, key=lambda p: (p == exactly(case.id), len(p), p))]
