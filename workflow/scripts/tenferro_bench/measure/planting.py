"""The slowdowns that a calibration plants: calls that the candidate is not credited with."""

import itertools
from dataclasses import dataclass

_ERROR = 0.05


def calls_with(share: float, least: int) -> tuple[int, int]:
    """The sizes of two batches, of which the second has about this share more calls."""
    calls = next(
        calls
        for calls in itertools.count(least)
        if abs(round(calls * share) / (calls * share) - 1) <= _ERROR
    )
    return calls, calls + round(calls * share)


@dataclass
class RareCost:
    """`extra` more calls after every `period` calls, counted from the load of the case."""

    period: int
    extra: int
    made: int = 0

    @classmethod
    def rarest(cls, share: float, tail_ns: int, call_ns: float) -> "RareCost":
        """The rarest cost of this share that a comparison promises to detect."""
        extra = max(1, int(share * tail_ns / call_ns))
        return cls(round(extra / share), extra)

    def during(self, calls: int) -> int:
        before, self.made = self.made, self.made + calls
        return self.extra * (self.made // self.period - before // self.period)
