"""What a command gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..model.base import ExitStatus
from ..model.reports import Report


@dataclass(frozen=True)
class Answer:
    status: ExitStatus = ExitStatus.OK
    paths: Sequence[Path] = ()
    """What it wrote. The command prints these last."""
    sheets: Sequence[Report] = ()
    """The reports that have its rows."""
    lines: Sequence[str] = ()
    """What else the command prints."""
    commits: Sequence[str] = ()
    """Those that a bisection blames."""

    @classmethod
    def of(cls, status: ExitStatus, *reports: Report) -> Self:
        return cls(status, [each.page for each in reports], reports)
