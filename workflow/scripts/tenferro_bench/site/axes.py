"""A chart's axes. Positions are in per cent, so that a chart fits any width at one size of text."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ..views.text import round_duration

T = TypeVar("T")

_LEAST_SPAN = math.log(1.25)
"""On a narrower axis, noise would look like a cliff."""
_MOST_TICKS = 5
_ROUND_FACTORS = [
    [tenth / 10 for tenth in range(10, 100)],
    [fifth / 5 for fifth in range(5, 50)],
    [half / 2 for half in range(2, 20)],
    range(1, 10),
    (1, 2, 5),
    (1,),
]


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    """Both are logarithms."""

    @classmethod
    def around(cls, values: Iterable[float]) -> "LogAxis":
        logs = [math.log(value) for value in values]
        middle, span = (min(logs) + max(logs)) / 2, max(max(logs) - min(logs), _LEAST_SPAN)
        return cls(middle - 0.56 * span, middle + 0.56 * span)

    def at(self, value: float) -> float:
        return round(100 * (math.log(value) - self.low) / (self.high - self.low), 1)

    def time_ticks(self) -> list[Tick]:
        low, high = math.exp(self.low), math.exp(self.high)
        decades = [10.0**n for n in range(math.floor(math.log10(low)), math.ceil(math.log10(high)))]
        for factors in _ROUND_FACTORS:
            values = [v for each in decades for f in factors if low <= (v := each * f) <= high]
            if len(values) <= _MOST_TICKS:
                break
        return [Tick(self.at(ns), round_duration(ns)) for ns in _thinned(values, _MOST_TICKS)]

    def size_ticks(self) -> list[Tick]:
        powers = range(math.ceil(self.low / math.log(2)), math.floor(self.high / math.log(2)) + 1)
        return [Tick(self.at(2**n), size(2**n)) for n in _thinned(powers, _MOST_TICKS - 1)]


def slot(index: float, count: int) -> float:
    """The middle of one of so many equal parts."""
    return round(100 * (index + 0.5) / count, 2)


def slot_ticks(count: int, label: Callable[[int], str], most: int) -> list[Tick]:
    """The last slot always has one."""
    return [Tick(slot(i, count), label(i)) for i in _thinned(range(count)[::-1], most)]


def size(amount: int) -> str:
    power = min((amount.bit_length() - 1) // 10, 3)
    return f"{amount / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def _thinned(values: Sequence[T], most: int) -> Sequence[T]:
    return values[:: math.ceil(len(values) / most) or 1]
