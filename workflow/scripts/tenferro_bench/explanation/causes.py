"""From two sides' profiles to the functions whose cost changed."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ..model.explanation import Explanation, FunctionCost, Method
from ..model.text import grouped

_LEAST_SHARE: dict[Method, float] = {"callgrind": 0.002, "sampling": 0.02}
"""A function counts as changed only if its cost moved by more than this share of a call."""
_LEAST_STANDARD_ERRORS = 5
"""It must also have moved by more than this many standard errors."""
_LIBC = re.compile(r"libc[.-]")


class Frame(NamedTuple):
    function: str
    file: str = ""
    line: int = 0
    is_runtime: bool = False
    """Whether it belongs to Rust's standard library or to the system's."""

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


Stack = tuple[Frame, ...]
"""The outermost frame first, inlined ones included."""
Pass = Mapping[Stack, float]
"""What one pass over a case counted, per call."""
Edits = Callable[[Frame], tuple[Collection[int], Collection[int]] | None]
"""If a frame's source differs between the sides, the lines that differ on each. There are none if
they are not known, as for a crate whose version moved."""


@dataclass
class _Charges:
    """What one side's passes charge to one function."""

    by_pass: list[float]
    by_caller: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    by_callee: dict[str, dict[str, float]] = field(default_factory=dict)
    """By callee, and then by the source line of the call."""

    @property
    def mean(self) -> float:
        return statistics.fmean(self.by_pass)

    @property
    def variance(self) -> float:
        return statistics.variance(self.by_pass) / len(self.by_pass)

    @property
    def callees(self) -> dict[str, float]:
        return {callee: sum(lines.values()) for callee, lines in self.by_callee.items()}


def total_of(passes: Sequence[Pass]) -> float:
    return statistics.fmean(sum(each.values()) for each in passes)


def in_tenferro(frame: Frame) -> tuple[Collection[int], Collection[int]] | None:
    """As `Edits`, where no source differs: the time goes to the innermost of its own functions."""
    return (
        ((), ()) if re.match(r"<?tenferro", frame.function) or "tenferro-" in frame.file else None
    )


def explanation_of(
    asked: str, sides: Sequence[Sequence[Pass]], method: Method, edits: Edits
) -> Explanation:
    """Of what differs between two sides, or of where one side's time goes."""
    before, after = sides if len(sides) == 2 else ([{}] * len(sides[0]), sides[0])

    def in_libc(passes: Sequence[Pass]) -> float:
        return total_of(
            [{s: n for s, n in e.items() if _LIBC.match(s[-1].function)} for e in passes]
        )

    return Explanation(
        asked=asked,
        method=method,
        totals=(total_of(before), total_of(after)),
        costs=tuple(changed_functions([before, after], method, edits)),
        in_libc=(in_libc(before), in_libc(after)),
    )


def changed_functions(
    sides: Sequence[Sequence[Pass]], method: Method, edits: Edits
) -> list[FunctionCost]:
    """The largest increase first."""
    rank = _ranking(sides, edits)
    before, after = (_charges(passes, rank) for passes in sides)
    baseline = total_of(sides[0])  # With no baseline, there is no change to test.
    least, found = _LEAST_SHARE[method] * (baseline or total_of(sides[1])), []
    for function in sorted(before.keys() | after.keys()):
        old, new = before[function], after[function]
        noise = _LEAST_STANDARD_ERRORS * math.sqrt(old.variance + new.variance)
        if abs(new.mean - old.mean) > (max(least, noise) if baseline else least):
            found.append(_cost(function, old, new))
    return sorted(found, key=lambda cost: cost.counts[0] - cost.counts[1])


def _ranking(sides: Sequence[Sequence[Pass]], edits: Edits) -> Callable[[Frame], int]:
    """A stack's cost goes to its innermost frame of the highest rank.

    Code that did not change costs more only because of how it is called. So a function that was
    edited comes first, then any other in an edited file, and the runtime last.
    """
    edited = set()
    for index, passes in enumerate(sides):
        ran = {frame for counts in passes for stack in counts for frame in stack}
        for (function, _), frames in grouped(ran, lambda f: (f.function, f.file)).items():
            lines = [frame.line for frame in frames if frame.line] or [0]
            span = range(min(lines) - 1, max(lines) + 2)
            if (found := edits(frames[0])) and (
                not any(found) or any(n in span for n in found[index])
            ):
                edited.add(function)

    @cache
    def rank(frame: Frame) -> int:
        if frame.is_runtime:
            return 0
        if frame.function in edited:
            return 3
        return 2 if edits(frame) else 1

    return rank


def _charges(passes: Sequence[Pass], rank: Callable[[Frame], int]) -> dict[str, _Charges]:
    found: dict[str, _Charges] = defaultdict(lambda: _Charges([0.0] * len(passes)))
    for index, counts in enumerate(passes):
        for stack, count in counts.items():
            at = max((rank(frame), at) for at, frame in enumerate(stack))[1]
            charges, share = found[stack[at].function], count / len(passes)
            callers = (f for f in reversed(stack[:at]) if f.function != stack[at].function)
            caller = next((frame.function for frame in callers if not frame.is_runtime), "")
            callee = stack[at + 1].function if stack[at + 1 :] else ""
            charges.by_pass[index] += count
            charges.by_caller[caller] += share
            charges.by_callee.setdefault(callee, defaultdict(float))[stack[at].source] += share
    return found


def _cost(function: str, old: _Charges, new: _Charges) -> FunctionCost:
    low, high = sorted((old, new), key=lambda charges: charges.mean)
    callee = _most_risen(low.callees, high.callees)
    return FunctionCost(
        function=function,
        source=_new_line(low.by_callee.get(callee, {}).values(), high.by_callee[callee]),
        caller=_most_risen(low.by_caller, high.by_caller),
        callee=callee,
        counts=(old.mean, new.mean),
    )


def _most_risen(low: Mapping[str, float], high: Mapping[str, float]) -> str:
    return max(sorted(high), key=lambda name: high[name] - low.get(name, 0))


def _new_line(low: Iterable[float], high: Mapping[str, float]) -> str:
    """An edit moves the lines below it, so a line that did not change is known by its count."""
    left = dict(sorted(high.items()))
    for count in low:
        same = (line for line in left if math.isclose(left[line], count, rel_tol=0.01))
        if len(left) > 1 and (line := next(same, None)) is not None:
            del left[line]
    return max(left, key=left.__getitem__)


def folded(sides: Sequence[Sequence[Pass]]) -> dict[tuple[str, ...], tuple[float, ...]]:
    """Each side's count by its stack of names, less the callers that all stacks share."""
    by_side: list[dict[tuple[str, ...], float]] = [defaultdict(float) for _ in sides]
    for counts, passes in zip(by_side, sides, strict=True):
        for stack, count in (each for one in passes for each in one.items()):
            counts[_names(stack)] += count / len(passes)
    stacks = sorted({names for counts in by_side for names in counts})
    shared = 0
    while len({names[: shared + 2] for names in stacks}) == 1 and stacks[0][shared + 2 :]:
        shared += 1
    return {names[shared:]: tuple(counts[names] for counts in by_side) for names in stacks}


def _names(stack: Stack) -> tuple[str, ...]:
    """Of several runtime frames in a row, the first says what was asked for."""
    pairs = zip((None, *stack), stack, strict=False)
    return tuple(
        f.function for outer, f in pairs if not (outer and outer.is_runtime and f.is_runtime)
    )
