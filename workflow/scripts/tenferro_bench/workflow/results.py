"""The result of a job that takes times, and how any job says why it failed."""

import traceback
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import Field

from ..model.base import ExitStatus, Record
from ..model.places import write_atomically
from ..model.run import Hello, RowRef


class TimingResult(Record):
    checksums: dict[str, str | None]
    """By the name of each stored run that answers the spec."""
    hellos: tuple[Hello | None, ...]
    settled: bool
    """Whether the next command may reuse it."""
    rows: dict[str, RowRef] = Field(default_factory=dict)
    """Of a lane, by the id of the key that was asked for."""
    disturbed: bool = False
    """Whether any of those rows is disturbed."""
    paired_for: str | None = None
    """As in its spec."""


def write_results(output: Path, *results: TimingResult) -> None:
    """A line for each lane or comparison, of one job or of all those of an allocation."""
    write_atomically(output, "".join(f"{result.model_dump_json()}\n" for result in results))


def read_results(*paths: Path) -> list[TimingResult]:
    lines = (line for path in paths for line in path.read_bytes().splitlines())
    return list(map(TimingResult.model_validate_json, lines))


class Ending(Record):
    """Why a job failed. It stands beside its log, since Snakemake passes no exit status on."""

    status: ExitStatus
    reason: str

    @classmethod
    def of(cls, log: Path) -> Self | None:
        with suppress(OSError, ValueError):
            return cls.read(log.with_suffix(ENDING))
        return None


ENDING = ".error"


def log_exception(log: Path, ending: Ending | None = None) -> None:
    """Adds the exception that is being handled, if the disk has room."""
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        traceback.print_exc(file=file)
        if ending:
            write_atomically(log.with_suffix(ENDING), ending.model_dump_json())
