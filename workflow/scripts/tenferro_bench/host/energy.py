"""The energy that a host's own counters report. Nothing here estimates."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import cards

POWERCAP = Path("/sys/class/powercap")


class NoCounter(Exception):
    """The message says why, and is shown in place of a figure."""


@dataclass(frozen=True)
class Counter:
    name: str
    joules: Callable[[], float]
    """Since the counter was started. Raises NoCounter."""


def start(card: str | None) -> Counter:
    """The card's for a case on a card, and otherwise that of all the CPU packages."""
    return _of_card(card) if card else _of_packages()


def _of_card(uuid: str) -> Counter:
    def millijoules() -> int:
        if (total := cards.millijoules(uuid)) is None:
            raise NoCounter("this card has no energy counter")
        return total

    before = millijoules()
    return Counter("NVML, the whole card", lambda: (millijoules() - before) / 1e3)


def _of_packages() -> Counter:
    # Zones of one level only: the deeper ones are parts of these, and psys is the whole machine.
    names = (
        path for path in POWERCAP.glob("intel-rapl:*/name") if path.parent.name.count(":") == 1
    )
    zones = [name.parent for name in names if name.read_bytes().startswith(b"package")]
    if not zones:
        raise NoCounter("this host has no RAPL counters")
    before = {zone: _number(zone / "energy_uj") for zone in zones}

    def joules() -> float:
        # A counter wraps, though never twice in the seconds that a row takes.
        return 1e-6 * sum(
            (_number(zone / "energy_uj") - then) % _number(zone / "max_energy_range_uj")
            for zone, then in before.items()
        )

    return Counter("RAPL, all CPU packages", joules)


def _number(path: Path) -> int:
    try:
        return int(path.read_bytes())
    except PermissionError:
        raise NoCounter("only root may read this host's RAPL counters") from None
