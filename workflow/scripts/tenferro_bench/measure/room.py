"""Whether this host has the memory and the disk for a case, asked before anything is allocated."""

import resource
from collections.abc import Callable

import psutil

from ..host import system

_COPIES_ALIVE = 4
"""The reference's, the worker's, and a library's working copy of each."""

_MOST_SCRATCH_BYTES = 9 << 30
_ALWAYS_FITS = 1 << 18


class TooLarge(Exception):
    pass


def require(input_bytes: int, working_bytes: int, free_disk: Callable[[], int]) -> None:
    size = input_bytes + working_bytes
    if size < _ALWAYS_FITS:
        return
    _fit("memory", _COPIES_ALIVE * size, _free_memory())
    _fit("scratch disk", size, free_disk())
    if size > _MOST_SCRATCH_BYTES:
        raise TooLarge(
            f"it needs about {_amount(size)} of scratch disk, "
            f"and a run keeps under {_amount(_MOST_SCRATCH_BYTES)}"
        )


def _fit(what: str, needed: int, free: int) -> None:
    if needed > free:
        raise TooLarge(
            f"it needs about {_amount(needed)} of {what}, and this host has {_amount(free)} free"
        )


def _free_memory() -> int:
    limits = [psutil.virtual_memory().available, system.memory_left()]
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        limits.append(max(0, address_space - psutil.Process().memory_info().vms))
    return min(limit for limit in limits if limit is not None)


def _amount(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:.0f} MiB"
