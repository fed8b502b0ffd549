"""The slowdowns that a calibration plants: calls that the candidate is not credited with.

A plant changes each request on its way to the worker's clock, so the engine knows nothing of it.
"""

import itertools
from dataclasses import dataclass

from .process import Timed

_ERROR = 0.05


@dataclass(frozen=True)
class Slowdown:
    """This share of calls more, in every batch or lap."""

    share: float

    def fitting(self, least: int) -> int:
        """The least size of a batch from `least` on, to which about this share can be added."""
        return next(
            calls
            for calls in itertools.count(least)
            if abs(round(calls * self.share) / (calls * self.share) - 1) <= _ERROR
        )

    def __call__(self, asked: Timed) -> Timed:
        usual = asked.lap or asked.calls
        longer = usual + round(usual * self.share)
        hold = longer if asked.hold == usual else asked.hold
        return Timed(asked.calls // usual * longer, hold, asked.warm, asked.lap and longer)


@dataclass
class RareCost:
    """`extra` more calls after every `period` calls."""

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

    def __call__(self, asked: Timed) -> Timed:
        self.during(asked.warm)
        return asked._replace(calls=asked.calls + self.during(asked.calls))
