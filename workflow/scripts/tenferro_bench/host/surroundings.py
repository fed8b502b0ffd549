"""What else the host is doing: other programs, and running on a battery."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from ..model.run import Surroundings

_IDLE = ("idle", "iowait", "guest", "guest_nice")
"""A guest's time is in `user` too. Time stolen by a hypervisor counts as another program's."""


@contextmanager
def observed(seen: list[Surroundings], least_s: float) -> Iterator[None]:
    """Adds what went on during the block, in which none of our other processes may be at work."""
    start, own, busy = time.monotonic(), time.process_time(), _busy_s()
    yield
    time.sleep(max(0, start + least_s - time.monotonic()))
    others_s = _busy_s() - busy - (time.process_time() - own)
    other_cpus = round(max(0, others_s / (time.monotonic() - start)), 1)
    seen.append(Surroundings(other_cpus=other_cpus, on_battery=on_battery()))


def warnings(logical_cpus: int) -> list[str]:
    """The host counts as busy only if a short look and then a longer one both find it so."""
    seen: list[Surroundings] = []
    for seconds in (0.1, 0.5):
        with observed(seen, seconds):
            pass
        if not (busy := seen[-1].is_busy(logical_cpus)):
            break
    found = []
    if busy:
        found.append(f"other programs keep {seen[-1].other_cpus} CPUs busy; close them")
    if seen[-1].on_battery:
        found.append("this machine is on its battery; plug it in")
    return [f"warning: {what}, or the times will be off." for what in found]


def _busy_s() -> float:
    return float(sum(s for kind, s in psutil.cpu_times()._asdict().items() if kind not in _IDLE))


def on_battery() -> bool:
    battery = None
    with suppress(OSError):  # A container may hide /sys/class/power_supply.
        battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False
