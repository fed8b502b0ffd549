"""Sizes batches, and checks the worker's clock against ours."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from ..model.task import Timing
from .process import Reading, RowFailed

Clock = Callable[[int, int], Reading]
"""Takes `calls` and `hold`. It times `calls` calls, in clock intervals of at most `hold` calls."""

SLOW_CALL_NS = 100_000_000
_TICKS_PER_BATCH = 20
_COARSEST_TICK_NS = 100_000_000
_MOST_CALLS = 2**31
_LONGEST_TRY_NS = 1_000_000_000

_WARM_NS = 250_000
_LONGEST_WARMED_CALL_NS = 5_000_000

_CLOCK_SKEW = 1.02
_UNTIMED_FACTOR = 20
_PIPE_NS = 2_000_000
_TIME_SLICE_NS = 1_000_000
"""A busy host delays a short batch as much as one of this length."""


@dataclass(frozen=True)
class Batch:
    calls: int
    hold: int
    tick_ns: int = 0
    """How far one reading may be off, where the worker's clock has proved coarse."""
    slow: bool = False
    call_ns: float = field(default=math.inf, compare=False)
    """A rough time per call."""
    singly: bool = False

    @property
    def warm(self) -> int:
        """The untimed calls before the clock. A worker that has waited for a request is cold."""
        if self.call_ns > _LONGEST_WARMED_CALL_NS:
            return 0
        return math.ceil(min(_WARM_NS / self.call_ns, self.most_warm))

    @property
    def most_warm(self) -> float:
        return self.calls / 2

    def resized(self, calls: int) -> Self:
        whole = self.hold == self.calls and not self.singly
        return replace(self, calls=calls, hold=calls if whole else self.hold)

    def time(self, clock: Clock) -> Reading:
        """One believable reading."""
        for _ in range(4):
            reading = clock(self.calls, self.hold)
            if _too_long(reading, self.tick_ns):
                raise _clock_failure(reading)
            # Our side of the pipe can be held up, so only a gap that persists is the worker's.
            longest_ns = max(reading.ns, _TIME_SLICE_NS) * _UNTIMED_FACTOR + _PIPE_NS
            if reading.ns and reading.elapsed_ns <= longest_ns:
                return reading
        raise _clock_failure(reading)


def once(clock: Clock) -> Reading:
    """Times a call that cannot be repeated, since the next call would be warmer."""
    reading = clock(1, 1)
    if not reading.ns or _too_long(reading):
        raise _clock_failure(reading)
    return reading


def calibrate(clock: Clock, timing: Timing, output_bytes: int, *, singly: bool = False) -> Batch:
    """Grows a batch until it lasts `timing.batch_ns`, and many ticks of a coarse clock.

    `singly` gives each call an interval of its own.
    """
    calls, coarse = timing.min_calls, False
    least_ns: int | None = None
    while True:
        hold = calls
        if timing.hold_bytes:
            hold = min(calls, max(1, timing.hold_bytes // max(1, output_bytes)))
        hold = 1 if singly else hold
        first = clock(calls, hold)
        if first.ns > SLOW_CALL_NS * calls and not _too_long(first):
            return Batch(calls, hold, slow=True, singly=singly)
        readings = [first, clock(calls, hold)]

        # A clock that reads zero, or more than has passed, moves in steps. A step is no
        # larger than the least that it has ever read.
        coarse |= any(not reading.ns or _too_long(reading) for reading in readings)
        least_ns = min(filter(None, [least_ns, *(r.ns for r in readings)]), default=None)
        tick_ns = (least_ns or 0) if coarse else 0
        target_ns = max(timing.batch_ns, _TICKS_PER_BATCH * tick_ns)
        shorter = min(readings, key=lambda reading: reading.ns)
        if shorter.ns >= target_ns:
            return Batch(calls, hold, tick_ns, call_ns=shorter.ns / calls, singly=singly)

        longest_ns = max(_LONGEST_TRY_NS, 2 * target_ns)
        too_slow = all(reading.elapsed_ns > longest_ns for reading in readings)
        if too_slow or calls >= _MOST_CALLS or tick_ns > _COARSEST_TICK_NS:
            raise _clock_failure(shorter)
        growth = min(10, 1.1 * target_ns / shorter.ns) if shorter.ns else 2
        calls = min(math.ceil(calls * growth), _MOST_CALLS)


def _too_long(reading: Reading, tick_ns: int = 0) -> bool:
    return reading.ns > reading.elapsed_ns * _CLOCK_SKEW + 2 * tick_ns


def _clock_failure(reading: Reading) -> RowFailed:
    return RowFailed(
        f"the worker's clock cannot be believed: it reported {reading.ns} ns "
        f"for a request that took {reading.elapsed_ns} ns"
    )
