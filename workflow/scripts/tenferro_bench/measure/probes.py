"""A few fixed cases that every job times between its rounds, to show how the host drifts.

They are the harness's own, because jobs can be compared only on the very same work.
"""

import statistics
import timeit
from collections.abc import Callable, Sequence

import numpy as np

from ..host import surroundings, system
from ..model.run import Surroundings

_COPY_BYTES = 4 << 20
_TRIES = 21
_LOOK_S = 0.05
"""The system counts its CPUs' time in ticks of 10 ms."""


class Probes:
    def __init__(self, cpus: Sequence[int] | None) -> None:
        source, matrix = np.ones(_COPY_BYTES // 8), np.ones((128, 128))
        target, product = source.copy(), matrix.copy()
        self._cases: dict[str, Callable[[], object]] = {
            "interpreter": lambda: sum(range(20_000)),
            "matmul": lambda: np.matmul(matrix, matrix, out=product),
            "copy": lambda: np.copyto(target, source),
        }
        self._cpus = cpus
        self.times_ns: dict[str, list[int]] = {name: [] for name in self._cases}
        self.surroundings: list[Surroundings] = []

    def sample(self) -> None:
        """Call it while no worker has run a case, since idle threads spin for a time."""
        with surroundings.observed(self.surroundings, _LOOK_S), system.confined_to(self._cpus):
            for name, case in self._cases.items():
                seconds = statistics.median(timeit.repeat(case, number=1, repeat=_TRIES))
                self.times_ns[name].append(max(1, round(seconds * 1e9)))

    def clear(self) -> None:
        self.surroundings.clear()
        for times_ns in self.times_ns.values():
            times_ns.clear()
