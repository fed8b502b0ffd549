"""Stands in for NVML's bindings, with the cards that the JSON file $CARDS lists."""

import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_TEMPERATURE_GPU, nvmlMemory_v2 = 1, 2, 0, 0x02000028
NVML_AFFINITY_SCOPE_NODE, NVML_COMPUTEMODE_EXCLUSIVE_PROCESS = 0, 3

USUAL = {"name": "Stand-in 9000", "processes": 1, "used": 1 << 29, "reasons": 1, "mhz": 1500}


class NVMLError(Exception):
    pass


def cards():
    listed = json.loads(Path(os.environ["CARDS"]).read_text())
    if listed is None or ("ON_NODES_ONLY" in os.environ and "SLURM_JOB_ID" not in os.environ):
        raise NVMLError("Driver Not Loaded")
    return [USUAL | {"uuid": f"GPU-{index}abc"} | card for index, card in enumerate(listed)]


def unknown(*_):
    raise NVMLError("Not Supported")


_FUNCTIONS = {
    "Init": cards,
    "SystemGetDriverVersion": lambda: "600.1",
    "SystemGetCudaDriverVersion": lambda: 12080,
    "DeviceGetCount": lambda: len(cards()),
    "DeviceGetHandleByIndex": lambda index: cards()[index],
    "DeviceGetHandleByUUID": lambda uuid: next(card for card in cards() if card["uuid"] == uuid),
    "DeviceGetUUID": lambda card: unknown() if card.get("forbidden") else card["uuid"],
    "DeviceGetName": lambda card: card["name"],
    "DeviceGetMemoryInfo": lambda card, version=None: SimpleNamespace(
        total=80 << 30, used=card["used"]
    ),
    "DeviceGetNumGpuCores": lambda card: card.get("cores") or unknown(),
    "DeviceGetMemoryBusWidth": lambda card: 512,
    "DeviceGetMaxClockInfo": lambda card, clock: card["mhz"],
    "DeviceGetClockInfo": lambda card, clock: card["mhz"],
    "DeviceGetMemoryAffinity": lambda card, size, scope: [card.get("nodes") or unknown()],
    "DeviceGetComputeMode": lambda card: card.get("mode", 0),
    "DeviceGetEnforcedPowerLimit": unknown,
    "DeviceGetTotalEnergyConsumption": lambda card: int(
        time.monotonic() * 1e3 * card.get("watts", 0)
    ),
    "DeviceGetTemperatureV": lambda card, sensor: 40,
    "DeviceGetCurrentClocksEventReasons": lambda card: card["reasons"] or unknown(),
    "DeviceGetMigMode": lambda card: [1, 1] if card.get("mig") else unknown(),
    "DeviceGetComputeRunningProcesses": lambda card: [object()] * card["processes"],
    "DeviceGetGraphicsRunningProcesses": lambda card: [],
}
globals().update({f"nvml{name}": function for name, function in _FUNCTIONS.items()})
