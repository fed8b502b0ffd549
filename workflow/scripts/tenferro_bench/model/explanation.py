"""Which functions made a row slower or faster. docs/explaining.md gives the method."""

from collections.abc import Sequence
from typing import Literal

from .base import Record

Method = Literal["callgrind", "sampling"]

LITTLE = 0.5
"""An explanation that accounts for less of a change than this share says so."""


class FunctionCost(Record):
    function: str
    source: str
    """The file and the line that changed most, if they are known."""
    caller: str
    callee: str
    """Where most of the change is. Empty if it is in the function itself."""
    counts: tuple[float, float]
    """Each side's instructions or samples per call."""


class Explanation(Record):
    asked: str
    """The id of its row."""
    problem: str = ""
    """Why there is no profile."""
    method: Method | None = None
    totals: tuple[float, float] = (0, 0)
    costs: tuple[FunctionCost, ...] = ()
    """Only those that changed, the largest increase first."""
    in_libc: tuple[float, float] = (0, 0)
    """The part of each total that is in the C library, which copies and allocates."""
    only: int | None = None
    """If only one side was profiled, which. Its counts then stand second, after zeros."""
    notes: tuple[str, ...] = ()
    flame_graph: str = ""
    commands: tuple[str, ...] = ()
    """These name local folders, so they are kept only in the trial report that `explain` writes."""

    def ns_per_count(self, times_ns: Sequence[float]) -> float:
        if self.only is None:
            return times_ns[0] / self.totals[0]
        return times_ns[self.only] / self.totals[1]

    def accounted(self, ratio: float) -> float:
        """The share of the change in time, given as `ratio`, that the changed functions explain."""
        change = sum(cost.counts[1] - cost.counts[0] for cost in self.costs)
        return change / self.totals[0] / (ratio - 1)
