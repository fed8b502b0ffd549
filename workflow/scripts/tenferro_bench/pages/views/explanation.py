"""What is shown of the functions behind a row's change."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ...analysis.findings import Finding
from ...model import text
from ...model.explanation import LITTLE, Explanation, FunctionCost
from ...model.text import NOTHING
from . import memory
from .frames import Columns, frame_of
from .lines import Line, in_context
from .table import Cell, Table, numeric

_LEAST, _MOST = 0.1, 1.5
"""Shares of a change, between which a profile bears it out."""
_METHODS = {
    "callgrind": "Callgrind's counts of instructions",
    "sampling": "samples of CPU time",
}


@dataclass(frozen=True)
class ExplanationView:
    finding: Finding
    found: Explanation
    name: str

    @property
    def headline(self) -> str:
        assert self.finding.judgement
        before, after = map(text.duration, self.finding.times_ns)
        if self._is_of_one_backend:
            return f"{self.name}: {before} per call"
        change = text.change_within(self.finding.ratio, self.finding.judgement.interval)
        return f"{self.name}: {self.finding.verdict}, {change}, from {before} to {after}"

    @property
    def _is_of_one_backend(self) -> bool:
        return self.found.only is not None and len(set(self.finding.entry.question.backends)) == 1

    def _beside_each_other(self) -> Iterator[str]:
        """What is known of each side without a profile."""
        lines = in_context([Line.of(side, {}) for side in self.finding.entry.sides])
        both = list(zip(lines, self.finding.times_ns, strict=True))
        for line, time_ns in both[: 1 if self._is_of_one_backend else 2]:
            figures = [text.duration(time_ns), line.about_peak]
            if line.faults is not None:
                share = f" ({line.fault_share:.0%} of the time)" if line.fault_share else ""
                figures.insert(1, f"{line.faults:,.0f} page faults per call{share}")
            yield f"{line.entry.backend}: {', '.join(filter(None, figures))}"

    @property
    def _confirmed(self) -> bool:
        return self.finding.verdict in ("slower", "faster") and self.found.only is None

    @property
    def sentences(self) -> Iterator[str]:
        found = self.found
        if not found.method:
            yield f"There is no profile: {found.problem}"
            return
        method = _METHODS[found.method]
        if found.only is not None:
            backend = self.finding.entry.question.backends[found.only]
            yield f"The time of each function of {backend} is estimated from {method}"
            yield from self._beside_each_other()
            return
        totals = text.change(found.totals[1] / found.totals[0])
        yield f"Each function's time is estimated from {method}, which changed by {totals} in all"
        yield self._share()
        yield from found.notes
        if len(set(self.finding.entry.question.backends)) == 2:
            yield from self._beside_each_other()
        if any(self.finding.entry.row.memory):
            count, size, peak = memory.cells(self.finding)
            yield f"Per call: {count} allocations, {size} bytes, {peak} bytes at the peak"

    def _share(self) -> str:
        if not self._confirmed:
            listed = (
                "these functions' counts differ"
                if self.found.costs
                else "no function's count differs"
            )
            return f"No change in time was confirmed, so nothing is blamed, and {listed}"
        share = self._accounted
        words = f"The functions that changed account for {share:.0%} of the change in time"
        if share < LITTLE:
            return (
                f"THAT EXPLAINS LITTLE. {words}. The rest may be waiting, the CPU's caches, or "
                "many small changes"
            )
        if share <= _MOST:
            return words
        if self.found.method == "sampling":
            return f"{words}. The host disturbed the samples, so no function is blamed"
        return f"{words}, so their instructions are quicker than most"

    @property
    def _accounted(self) -> float:
        has_two = self.found.method and self.found.only is None
        return max(0, self.found.accounted(self.finding.ratio)) if has_two else 0

    @property
    def _is_contradicted(self) -> bool:
        """Whether a confirmed change is nothing like that of the functions."""
        is_disturbed = self.found.method == "sampling" and self._accounted > _MOST
        return self._confirmed and (is_disturbed or self._accounted < _LEAST)

    @property
    def accounts_for_it(self) -> bool:
        return self._confirmed and not self._is_contradicted and self._accounted >= LITTLE

    def _ns(self, count: float) -> float:
        return count * self.found.ns_per_count(self.finding.times_ns)

    def _delta_ns(self, cost: FunctionCost) -> float:
        return self._ns(cost.counts[1] - cost.counts[0])

    def table(self, most: int | None = None) -> Table:
        """The largest changes, those in the row's own direction first."""
        sign = -1 if self.finding.verdict == "faster" and self._confirmed else 1

        def rank(cost: FunctionCost) -> tuple[bool, float]:
            return sign * self._delta_ns(cost) > 0, abs(self._delta_ns(cost))

        def row(cost: FunctionCost) -> list[Cell | str]:
            delta_ns = self._delta_ns(cost)
            change = f"{'+' if delta_ns > 0 else '-'}{text.duration(abs(delta_ns))}"
            return [
                cost.function,
                change if self.found.only is None else text.duration(delta_ns),
                *(each or NOTHING for each in (cost.source, cost.callee, cost.caller)),
            ]

        costs = sorted(() if self._is_contradicted else self.found.costs, key=rank, reverse=True)[
            :most
        ]
        return Table.of(
            ["Function", *numeric("Per call"), "Source", "Mostly in", "Called from"],
            map(row, costs),
        )

    @property
    def frame(self) -> pd.DataFrame:
        columns: Columns[FunctionCost] = {
            "function": lambda cost: cost.function,
            "baseline_ns": lambda cost: self._ns(cost.counts[0]),
            "candidate_ns": lambda cost: self._ns(cost.counts[1]),
            "delta_ns": self._delta_ns,
            "method": lambda _: self.found.method,
            "baseline_count": lambda cost: cost.counts[0],
            "candidate_count": lambda cost: cost.counts[1],
            "source": lambda cost: cost.source,
            "callee": lambda cost: cost.callee,
            "caller": lambda cost: cost.caller,
            "case": lambda _: self.finding.entry.question.case.id,
        }
        return frame_of(columns, self.found.costs)
