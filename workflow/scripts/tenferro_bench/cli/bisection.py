"""The search for the first commit with a change, for `bisect` and `watch`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..analysis.bisection import has_the_change, narrow

if TYPE_CHECKING:
    from ..analysis.findings import Finding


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
