"""What one case costs a new process besides its time: set-up, memory and energy."""

import time

from ..host import cards, energy, system
from ..model.run import Metrics
from .monitor import Monitor


class Meter:
    """Make it before the case is loaded."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor, self._card = monitor, monitor.card
        self._resident = {pid: system.restart_peak_memory(pid) for pid in monitor.pids}
        self._on_card = cards.used_bytes(self._card) if self._card else None
        self._counter: energy.Counter | None = None
        self._power_from, self._started = "", 0.0

    def start(self) -> None:
        """Call it as the timed batches begin."""
        try:
            self._counter = energy.start(self._card)
        except energy.NoCounter as reason:
            self._power_from = str(reason)
        self._started = time.perf_counter()

    def stop(self, compile_ns: int, *, timed: bool) -> Metrics:
        watts = self._watts() if timed else None
        grown = [
            peak - then
            for pid in self._monitor.pids
            if (peak := system.peak_memory(pid))
            and (then := self._resident.get(pid, 0)) is not None
        ]
        used = cards.used_bytes(self._card) if self._card else None
        device_bytes = None
        if used is not None and self._on_card is not None:
            device_bytes = max(0, used - self._on_card)
        return Metrics(
            compile_ns=compile_ns,
            host_bytes=max(0, sum(grown)) if grown else None,
            device_bytes=device_bytes,
            watts=watts,
            power_from=self._power_from if timed else "nothing was timed",
        )

    def _watts(self) -> float | None:
        if not self._counter:
            return None
        try:
            joules, seconds = self._counter.joules(), time.perf_counter() - self._started
            if not joules:  # As in many virtual machines.
                raise energy.NoCounter(f"the counter ({self._counter.name}) did not move")
        except energy.NoCounter as reason:
            self._power_from = str(reason)
            return None
        self._power_from = self._counter.name
        return joules / seconds
