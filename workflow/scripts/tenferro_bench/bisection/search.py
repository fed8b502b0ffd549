"""The search for the first commit with a change, among commits of which some cannot be tested."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from ..analysis.findings import Finding

T = TypeVar("T")


def suspects_of(
    sought: "Finding", commits: Sequence[str], judge: Callable[[str], Sequence["Finding"]]
) -> Sequence[str]:
    """The commits that may be the first with the change `sought`, which the last commit has.

    `judge` compares a commit with the good one.
    """
    return narrow(commits, lambda commit: _has_changed(same_row(judge(commit), sought), sought))


def same_row(findings: Sequence["Finding"], sought: "Finding") -> "Finding | None":
    return next((each for each in findings if each.entry.name == sought.entry.name), None)


def _has_changed(found: "Finding | None", sought: "Finding") -> bool | None:
    """Whether a commit has most of the change. None if that cannot be said."""
    if found is None:
        return None
    if sought.judgement is None:
        return {"failed": True, "ok": False}.get(found.entry.sides[1].row.status)
    if found.judgement is None or found.verdict == "changed":
        return None
    ours, whole = ((each.ratio, *each.interval) for each in (found.judgement, sought.judgement))
    return has_the_change(ours, whole, confirmed=found.verdict == sought.verdict)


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
