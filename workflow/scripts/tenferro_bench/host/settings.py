"""The system's settings that change a time. The harness reads them, and never changes one."""

from collections.abc import Iterator, Sequence

from ..model.run import HostSettings
from . import system


def settings_of(cpus: Sequence[int] | None) -> HostSettings:
    governors = sorted(set(filter(None, map(system.governor, cpus or ()))))
    switch = system.boost_switch()
    return HostSettings(
        governor="+".join(governors) or None,
        boost=switch[2] if switch else None,
        huge_pages=system.huge_pages(),
    )


def advice(settings: HostSettings) -> Iterator[str]:
    """For each setting that makes times repeat less well, why, and the command that changes it."""
    if settings.governor not in (None, "performance"):
        yield (
            f"The governor {settings.governor} lets a CPU's speed follow its load. To fix the "
            f"speed: echo performance | sudo tee {system.CPUS}/cpu*/cpufreq/scaling_governor"
        )
    if settings.boost and (switch := system.boost_switch()):
        yield (
            "Boost lets a CPU's speed follow its temperature and the other cores' load. "
            f"To turn it off: echo {switch[1]} | sudo tee {switch[0]}"
        )
    if settings.huge_pages == "always":
        yield (
            "With huge pages at always, a large array gets them or not as free memory allows. "
            f"To leave that to each library: echo madvise | sudo tee {system.HUGE_PAGES}"
        )
