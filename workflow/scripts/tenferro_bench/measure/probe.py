"""The probe: a short fixed loop whose time says whether a worker's CPUs are at their best speed."""

import math
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from hashlib import blake2b
from itertools import pairwise, repeat

from pydantic import PositiveInt

from ..analysis.quiet import QUIET
from ..host import surroundings, system
from ..model.base import Record
from ..model.fingerprint import fingerprint
from ..model.places import cache, write_atomically
from ..model.run import Host

_LAPS, _BLOCK = 16, bytes(1920)
"""A lap takes about 2 µs."""
_MOST_TRIES = 40
"""A batch of our own can slow the probe for a millisecond, as when its other threads' CPUs have
yet to fall asleep. A neighbour's disturbance lasts longer."""
_MOST_CPUS = 8
_REMEMBERED = timedelta(days=7)
"""A virtual machine can be moved to a slower host, and must not count as disturbed for ever."""


class _Speeds(Record):
    by_day: dict[date, tuple[PositiveInt, ...]]
    """The probe's best time on each of the CPUs."""


class Probe:
    """With several CPUs the slowest counts, since a call waits for its slowest thread."""

    def __init__(self, host: Host, cpus: Sequence[int] | None) -> None:
        self._cpus = [[cpu] for cpu in _evenly_spaced(cpus)] if cpus else [None]
        conditions = (
            host.key,
            host.settings,
            cpus,
            sys.version,
            _LAPS,
            len(_BLOCK),
            surroundings.on_battery(),
        )
        self._file = cache() / "speeds" / fingerprint(*conditions)
        self._days = self._remembered()
        self._today = list(self._days.pop(date.today(), [sys.maxsize] * len(self._cpus)))
        self._best: list[int] = [
            min(own) for own in zip(self._today, *self._days.values(), strict=True)
        ]

    @property
    def best_ns(self) -> int:
        return max(self._best)

    def read(self) -> int:
        """Call it while the workers are stopped, since their idle threads spin."""
        times = []
        for index, cpu in enumerate(self._cpus):
            with system.confined_to(cpu):
                times.append(self._read_here(index))
        return max(times)

    def _read_here(self, index: int) -> int:
        time_laps()  # The first try meets cold caches.
        for _ in range(_MOST_TRIES):
            laps = time_laps()
            ns = max(1, sum(laps))
            # Most laps fall between two interruptions. So even a job that is disturbed from
            # start to end, on a host that was never seen before, can learn the best speed.
            undisturbed = len(laps) * statistics.median_high(laps) or ns
            self._today[index] = min(self._today[index], undisturbed)
            self._best[index] = min(self._best[index], undisturbed)
            if ns <= QUIET * self._best[index]:
                break
        return ns

    def remember(self) -> None:
        """Saves the best times for later jobs, which may never meet a quiet core themselves."""
        if sys.maxsize not in self._today:
            speeds = _Speeds(by_day={**self._days, date.today(): tuple(self._today)})
            write_atomically(self._file, speeds.model_dump_json())

    def _remembered(self) -> dict[date, tuple[int, ...]]:
        with suppress(OSError, ValueError):  # It is only a cache.
            days = _Speeds.read(self._file).by_day
            return {day: ns for day, ns in days.items() if abs(date.today() - day) <= _REMEMBERED}
        return {}


def _evenly_spaced(cpus: Sequence[int]) -> Sequence[int]:
    return cpus[:: math.ceil(len(cpus) / _MOST_CPUS)]


def time_laps() -> list[int]:
    """Hashing keeps a core's units busy, so a neighbour that shares them slows it down.

    A Python loop would not do: even on an idle core, its speed varies by a factor of 1.5.
    """
    clock = time.perf_counter_ns
    stamps = [clock()]
    for _ in repeat(None, _LAPS):
        blake2b(_BLOCK)
        stamps.append(clock())
    return [after - before for before, after in pairwise(stamps)]
