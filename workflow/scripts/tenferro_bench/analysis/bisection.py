"""Which commit to try next, among commits of which some cannot be tested."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def narrow(commits: Sequence[T], changed: Callable[[T], bool | None]) -> Sequence[T]:
    """The commits that may be the first with the change: one, unless its neighbours gave None.

    The last commit has the change, and the one before the first does not.
    """
    first, last, skipped = 0, len(commits) - 1, set[int]()
    while untried := set(range(first, last)) - skipped:
        at = min(untried, key=lambda at: (abs(2 * at + 1 - first - last), at))
        match changed(commits[at]):
            case None:
                skipped.add(at)
            case True:
                last = at
            case False:
                first = at + 1
    return commits[first : last + 1]


def has_the_change(
    found: Sequence[float], whole: Sequence[float], *, confirmed: bool
) -> bool | None:
    """Whether a commit has most of the whole change. None if that cannot be said.

    `found` and `whole` are each a ratio, followed by the ends of its interval.
    """
    (share, *ends), (_, *whole_ends) = (
        [math.log(ratio) / math.log(whole[0]) for ratio in each] for each in (found, whole)
    )
    if share > 0.5:
        return True if confirmed else None
    # The whole change was picked for being large, so it may well be less than it was measured as.
    return False if max(ends) < min(whole_ends) else None
