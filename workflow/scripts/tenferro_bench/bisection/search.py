"""Accounts for one row's change over a range of commits, for `bisect` and `watch` alike.

The search only guesses where to look. A commit is blamed on a comparison with its own parent.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from ..model.comparison import Rule

SMALL = 1 + Rule().same_within
"""A change within this factor needs no accounting for."""
_WORTH_SPLITTING = 1.05
"""A range that has no culprit in its middle, and that changed less, has only crept."""

Aspect = Literal["time", "failure", "allocations"]


@dataclass(frozen=True)
class Change:
    """What one comparison says of one row."""

    verdict: str = "removed"
    ratio: float | None = None
    interval: tuple[float, float] = (1, 1)
    threshold: float = 0
    reason: str = ""
    works: bool = False
    """Whether the later commit can run it."""
    is_listed: bool = False
    """Whether the later commit's own source has it."""
    bench_changed: bool = False
    """Whether each side ran its own, since neither serves both."""
    newly_fails: bool = False
    over_the_limit: float = 0
    """The allocations per call that it adds, if they breach the limit."""
    is_unfinished: bool = False
    """Whether the same comparison may yet give a verdict that it lacks."""
    doubt: str = ""
    """Why the evidence is lacking, unless it is only that the two commits cannot be compared."""
    acceptances: Mapping[str, float] = field(default_factory=dict)
    """The ratio up to which each of the config's acceptances would excuse it, by their keys."""

    @property
    def is_judged(self) -> bool:
        return self.ratio is not None and not self.bench_changed

    def confirms(self, aspect: Aspect) -> bool:
        if aspect == "time":
            return self.verdict in ("slower", "faster")
        return self.newly_fails if aspect == "failure" else bool(self.over_the_limit)

    def size(self, aspect: Aspect) -> float | None:
        """None if the comparison cannot say."""
        if aspect == "failure":
            return 1 if self.newly_fails else None if self.reason and not self.works else 0
        if self.ratio is None:
            return None
        return math.log(self.ratio) if aspect == "time" else self.over_the_limit


class Culprit(NamedTuple):
    before: str
    commits: Sequence[str]
    """There are several if all but the last could not be built or judged."""
    change: Change
    """From `before` to the last of them."""


def is_a_revert(subject: str) -> bool:
    return subject.lower().startswith("revert")


def blame_around_reverts(
    subjects: Mapping[str, str], compare: Callable[[str, str], Change], aspect: Aspect = "time"
) -> list[Culprit]:
    """Two ends cannot show a slowdown that has taken the place of a reverted one."""
    commits = list(subjects)
    reverts = (at for at, each in enumerate(commits) if at and is_a_revert(subjects[each]))
    beside = {place for at in reverts for place in (at - 1, at)} if aspect == "time" else set()
    cuts = [at for at in sorted(beside) if at and compare(commits[0], commits[at]).is_judged]
    ends = sorted({0, *cuts, len(commits) - 1})
    return [each for a, b in pairwise(ends) for each in blame(commits[a : b + 1], compare, aspect)]


def blame(
    commits: Sequence[str], compare: Callable[[str, str], Change], aspect: Aspect = "time"
) -> list[Culprit]:
    """Those after the first commit that changed the row, in their order."""
    if len(commits) < 2:
        return []
    whole = compare(commits[0], commits[-1])
    is_confirmed = whole.confirms(aspect)
    if not (is_confirmed or (whole.works and not whole.is_judged and aspect == "time")):
        return []

    def has_most_of_it(at: int) -> bool | None:
        size, total = compare(commits[0], commits[at]).size(aspect), whole.size(aspect)
        return None if size is None or not total else size / total > 0.5

    def compares_with_the_last(at: int) -> bool | None:
        found = compare(commits[at], commits[-1])
        return None if found.verdict == "failed" else found.is_judged

    # If no bench serves both ends, the range is split where one begins to.
    places = narrow(
        range(1, len(commits)), has_most_of_it if is_confirmed else compares_with_the_last
    )
    first, last = places[0], places[-1]
    step = compare(commits[first - 1], commits[last])
    found = [Culprit(commits[first - 1], commits[first : last + 1], step)]
    if not step.confirms(aspect):
        found = []
        if step.is_judged and max(whole.interval[0], 1 / whole.interval[1]) < _WORTH_SPLITTING:
            return []
    elif aspect == "failure" or (aspect == "time" and is_confirmed and not left_over(whole, found)):
        return found
    return [
        *blame(commits[:first], compare, aspect),
        *found,
        *blame(commits[last:], compare, aspect),
    ]


def left_over(whole: Change, culprits: Sequence[Culprit]) -> Change | None:
    """The part of a change in time that these do not account for. None if they may for all."""
    steps = [each.change for each in culprits]
    low, high = (
        whole.interval[end] / math.prod(s.interval[1 - end] for s in steps) for end in (0, 1)
    )
    if low <= SMALL and high >= 1 / SMALL:
        return None
    ratio = (whole.ratio or 1) / math.prod(step.ratio or 1 for step in steps)
    verdict = "faster" if high < 1 else "slower" if low > 1 + whole.threshold else "same"
    return replace(whole, verdict=verdict, ratio=ratio, interval=(low, high))


def narrow(places: range, has_it: Callable[[int], bool | None]) -> range:
    """The places that may be the first to have it: one, unless its neighbours gave None.

    The last place has it, and the one before the first does not.
    """
    first, last, skipped = places[0], places[-1], set[int]()
    while untried := set(range(first, last)) - skipped:
        at = min(untried, key=lambda at: (abs(2 * at + 1 - first - last), at))
        match has_it(at):
            case None:
                skipped.add(at)
            case True:
                last = at
            case False:
                first = at + 1
    return range(first, last + 1)
