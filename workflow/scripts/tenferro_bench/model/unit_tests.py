"""How a subject's own unit tests came out on one machine."""

from typing import Literal

from .base import Record
from .run import Host


class UnitTests(Record):
    format: Literal[1]
    timestamp: str
    side: str
    command: tuple[str, ...]
    host: Host
    status: Literal["passed", "failed", "unavailable"]
    reason: str = ""
