"""The record that stands beside the log of a subject's unit tests."""

from pathlib import Path

import yaml

from ..model.unit_tests import UnitTests
from .checksums import verified


def read_unit_tests(log: Path) -> UnitTests | None:
    """None if either file is missing or damaged, since a result with no log proves nothing."""
    try:
        about = yaml.load(log.with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
        return UnitTests.model_validate(verified(about)) if log.exists() else None
    except (OSError, yaml.YAMLError, ValueError, AttributeError):
        return None
