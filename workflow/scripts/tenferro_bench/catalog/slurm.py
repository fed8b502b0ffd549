"""What to ask Slurm for, in the notation of its own options."""

import math
import re
from typing import Annotated

from pydantic import BeforeValidator, PositiveInt, StringConstraints

from ..model.base import Record

_MIB_IN = {"K": 2**-10, "M": 1, "G": 2**10, "T": 2**20}


def _mebibytes(typed: object) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(?:I?B)?)?", str(typed).strip().upper())
    if not found:
        raise ValueError("give a size such as 64G, or a number of MiB")
    return math.ceil(float(found[1]) * _MIB_IN[found[2] or "M"])


def _minutes(typed: object) -> int:
    found = re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", str(typed).strip())
    if not found:
        raise ValueError("give minutes, HOURS:MINUTES:SECONDS or DAYS-HOURS")
    parts = list(map(int, found[2].split(":")))
    if not found[1] and len(parts) == 2:
        raise ValueError(
            f"Slurm would read minutes and seconds here; for hours and minutes, write {typed}:00"
        )
    if not found[1] and len(parts) == 1:
        return parts[0]
    hours, minutes, seconds = [*parts, 0, 0][:3]
    return (int(found[1] or 0) * 24 + hours) * 60 + minutes + math.ceil(seconds / 60)


class Slurm(Record):
    partition: str | None = None
    account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    gpu_type: Annotated[str, StringConstraints(pattern=r"^[\w.]+$")] | None = None
    memory: Annotated[PositiveInt, BeforeValidator(_mebibytes)] = 48 * 1024
    time: Annotated[PositiveInt, BeforeValidator(_minutes)] = 4 * 60
    cpus: PositiveInt | None = None
