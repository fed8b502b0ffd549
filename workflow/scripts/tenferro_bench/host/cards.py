"""NVIDIA cards, through NVML: which one to use, what it is, and how it is doing."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

import pynvml as nvml

from ..model.base import Unavailable
from ..model.run import Card, CardState, Peaks

_THROTTLES = {
    0x02: "a clock setting",
    0x04: "the power cap",
    0x08: "a hardware slowdown",
    0x10: "sync boost",
    0x20: "heat",
    0x40: "heat",
    0x80: "the power brake",
}
"""The bits of nvmlClocksEventReasons, less those for an idle card and for its display."""

_MIG = "this GPU is split by MIG, and a slice's times are not a card's; ask for a whole card"
_LEAST_CONTEXT_BYTES = 32 << 20
_BEYOND_CACHE_BYTES = 512 << 20
_CACHE_OVER_MEMORY = 8


@dataclass(frozen=True)
class CardReading:
    state: CardState
    vacant: bool
    """Whether nothing at all is on the card."""


def chosen_card() -> Card:
    """Of the cards that CUDA_VISIBLE_DEVICES leaves, GPU_BENCH_DEVICE or else the first.

    Slurm assigns cards by setting the former. Raises Unavailable.
    """
    try:
        _start()
        uuids = every = _usable_cards()
        if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
            if "MIG-" in visible:
                raise Unavailable(_MIG)
            # CUDA stops at the first entry that names no card.
            named = takewhile(bool, (_named(word, every) for word in visible.split(",")))
            uuids = list(map(str, named))
        if not uuids:
            hidden = f": CUDA_VISIBLE_DEVICES is {visible!r}" if every else ""
            raise Unavailable(f"this host has no GPU to use{hidden}")
        wanted = os.environ.get("GPU_BENCH_DEVICE", "").strip() or "0"
        if not (uuid := _named(wanted, uuids)):
            raise Unavailable(
                f"GPU_BENCH_DEVICE is {wanted!r}, and the cards to choose from are "
                + ", ".join(f"{index} ({uuid})" for index, uuid in enumerate(uuids))
            )
        if (_reader(uuid)(nvml.nvmlDeviceGetMigMode) or [0])[0]:
            raise Unavailable(_MIG)
        return _describe(uuid)
    except nvml.NVMLError as error:
        raise Unavailable(
            f"this host has no working NVIDIA driver ({error}). Run on one that has, or through "
            "Slurm, or try the suite with --device cpu --reduced"
        ) from None


def _usable_cards() -> list[str]:
    """A job may be forbidden some cards. CUDA does not count those either."""
    found = []
    for index in range(nvml.nvmlDeviceGetCount()):
        with suppress(nvml.NVMLError):
            found.append(nvml.nvmlDeviceGetUUID(nvml.nvmlDeviceGetHandleByIndex(index)))
    return found


def _named(word: str, uuids: list[str]) -> str | None:
    """By its index, or by the start of its UUID."""
    word = word.strip().removeprefix("cuda:")
    if word.isdecimal():
        return uuids[int(word)] if int(word) < len(uuids) else None
    found = [uuid for uuid in uuids if word and uuid.startswith(word)]
    return found[0] if len(found) == 1 else None


@cache
def _start() -> None:
    nvml.nvmlInit()


def _reader(uuid: str) -> Callable[..., Any]:
    """What it reads is None where the card has no such figure."""
    _start()
    handle = nvml.nvmlDeviceGetHandleByUUID(uuid)

    def read(query: Callable[..., Any], *arguments: object) -> Any:
        try:
            return query(handle, *arguments)
        except nvml.NVMLError:
            return None

    return read


def _describe(uuid: str) -> Card:
    read, cuda = _reader(uuid), nvml.nvmlSystemGetCudaDriverVersion()
    memory = read(nvml.nvmlDeviceGetMemoryInfo)
    (nodes,) = read(nvml.nvmlDeviceGetMemoryAffinity, 1, nvml.NVML_AFFINITY_SCOPE_NODE) or [0]
    return Card(
        name=read(nvml.nvmlDeviceGetName) or "an unnamed card",
        uuid=uuid,
        driver=nvml.nvmlSystemGetDriverVersion(),
        cuda=f"{cuda // 1000}.{cuda % 1000 // 10}",
        memory_bytes=memory and memory.total,
        cores=read(nvml.nvmlDeviceGetNumGpuCores),
        bus_bits=read(nvml.nvmlDeviceGetMemoryBusWidth),
        most_sm_mhz=read(nvml.nvmlDeviceGetMaxClockInfo, nvml.NVML_CLOCK_SM),
        most_memory_mhz=read(nvml.nvmlDeviceGetMaxClockInfo, nvml.NVML_CLOCK_MEM),
        power_limit_mw=read(nvml.nvmlDeviceGetEnforcedPowerLimit),
        numa_node=nodes.bit_length() - 1 if nodes.bit_count() == 1 else None,
        exclusive=read(nvml.nvmlDeviceGetComputeMode) == nvml.NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
    )


def look_at(uuid: str, workers: int) -> CardReading:
    """Processes are counted, not matched: in a container NVML gives the host's ids, or none."""
    read = _reader(uuid)
    reasons = read(nvml.nvmlDeviceGetCurrentClocksEventReasons)
    computing = read(nvml.nvmlDeviceGetComputeRunningProcesses)
    drawing = read(nvml.nvmlDeviceGetGraphicsRunningProcesses) or []
    memory = read(nvml.nvmlDeviceGetMemoryInfo, nvml.nvmlMemory_v2)
    state = CardState(
        sm_mhz=read(nvml.nvmlDeviceGetClockInfo, nvml.NVML_CLOCK_SM),
        memory_mhz=read(nvml.nvmlDeviceGetClockInfo, nvml.NVML_CLOCK_MEM),
        celsius=read(nvml.nvmlDeviceGetTemperatureV, nvml.NVML_TEMPERATURE_GPU),
        throttled=tuple(sorted({name for bit, name in _THROTTLES.items() if (reasons or 0) & bit})),
        throttle_unknown=reasons is None,
        other_processes=max(0, len(computing) - workers) + len(drawing) if computing else None,
    )
    vacant = computing == [] and bool(memory) and memory.used < _LEAST_CONTEXT_BYTES
    return CardReading(state, vacant)


def used_bytes(uuid: str) -> int | None:
    memory = _reader(uuid)(nvml.nvmlDeviceGetMemoryInfo)
    return int(memory.used) if memory else None


def millijoules(uuid: str) -> int | None:
    """Since the driver was loaded."""
    total: int | None = _reader(uuid)(nvml.nvmlDeviceGetTotalEnergyConsumption)
    return total


def rated_peaks(card: Card) -> Peaks | None:
    """No card does more in f64 than one fused multiply-add per cycle on each of its f32 cores."""
    if not (card.cores and card.most_sm_mhz and card.bus_bits and card.most_memory_mhz):
        return None
    bandwidth = round(card.bus_bits / 8 * 2 * card.most_memory_mhz / 1e3, 2)
    return Peaks(
        flops_per_ns=round(2 * card.cores * card.most_sm_mhz / 1e3, 2),
        bytes_per_ns={0: _CACHE_OVER_MEMORY * bandwidth, _BEYOND_CACHE_BYTES: bandwidth},
    )
