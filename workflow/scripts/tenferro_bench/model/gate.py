"""What a project has declared about the changes that fail a comparison."""

from collections.abc import Collection, Mapping
from typing import Annotated, Self, TypeVar

from pydantic import Field, NonNegativeInt, PositiveFloat

from .base import Record
from .listing import exactly, matches, patterns_in

T = TypeVar("T")


class AcceptedSlowdown(Record):
    cases: tuple[str, ...]
    up_to: PositiveFloat
    """In per cent."""
    reason: Annotated[str, Field(min_length=1)]


class Gate(Record):
    """Each mapping is by a case's id or by a glob."""

    thresholds: dict[str, PositiveFloat] = Field(default_factory=dict)
    """The smallest slowdown that matters, in per cent."""
    allocation_limits: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """How many allocations per call a candidate may add."""
    accepted: tuple[AcceptedSlowdown, ...] = ()

    def threshold(self, case_id: str) -> float:
        """As a share. Zero if none was declared."""
        return (_most_specific(self.thresholds, case_id) or 0) / 100

    def allocation_limit(self, case_id: str) -> int | None:
        return _most_specific(self.allocation_limits, case_id)

    def acceptance(self, case_id: str) -> AcceptedSlowdown | None:
        by_pattern = {pattern: each for each in self.accepted for pattern in each.cases}
        return _most_specific(by_pattern, case_id)

    def among(self, case_ids: Collection[str]) -> Self:
        """The gate with only the patterns that match these cases, for their report."""

        def used(*typed: str) -> list[str]:
            patterns = patterns_in(typed, case_ids) if typed else []
            return [p for p in patterns if any(matches(case_id, p) for case_id in case_ids)]

        accepted = (
            each.model_copy(update={"cases": tuple(used(*each.cases))}) for each in self.accepted
        )
        return type(self)(
            thresholds={p: size for key, size in self.thresholds.items() for p in used(key)},
            allocation_limits={
                p: n for key, n in self.allocation_limits.items() for p in used(key)
            },
            accepted=tuple(each for each in accepted if each.cases),
        )


def _most_specific(by_pattern: Mapping[str, T], case_id: str) -> T | None:
    """The value under the id itself, or else under the longest glob that matches the id."""
    found = [pattern for pattern in by_pattern if matches(case_id, pattern)]
    if not found:
        return None
    return by_pattern[max(found, key=lambda p: (p == exactly(case_id), len(p), p))]
