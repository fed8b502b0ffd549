"""How a side's own tests came out on one machine. This record stands beside their log."""

from pathlib import Path
from typing import Literal

import yaml

from ..model.base import Record
from ..model.run import Host
from ..store.checksums import verified


class UnitTests(Record):
    format: Literal[1]
    timestamp: str
    side: str
    command: tuple[str, ...]
    host: Host
    status: Literal["passed", "failed", "unavailable"]
    reason: str = ""


def read_unit_tests(log: Path) -> UnitTests | None:
    """None if either file is missing or damaged, since a result with no log proves nothing."""
    try:
        about = yaml.load(log.with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
        return UnitTests.model_validate(verified(about)) if log.exists() else None
    except (OSError, yaml.YAMLError, ValueError, AttributeError):
        return None
