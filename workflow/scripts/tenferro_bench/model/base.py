"""What every record is made of."""

import re
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, StringConstraints


class Record(BaseModel):
    # Validators are built on first use: a dry run needs few of them, and must be quick.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())


NAME = r"[a-z0-9][a-z0-9_.-]{0,63}"
"""Names that become parts of paths. Lower case, because macOS folds the case of file names."""

SUITE_NAME = f"{NAME}/{NAME}"


def as_name(text: str) -> str:
    """The letters and digits of any text, as a NAME. It may be empty."""
    return "_".join(re.findall(r"[a-z0-9]+(?:[.-][a-z0-9]+)*", text.lower()))[:64]


Name = Annotated[str, StringConstraints(pattern=f"^{NAME}$")]


class ExitStatus(IntEnum):
    OK = 0
    NEGATIVE = 1
    """A result: a row failed, or a regression was confirmed."""
    USAGE = 2
    UNFINISHED = 3
    """The harness could not finish, so there is no result."""
    INTERRUPTED = 130


class Stop(Exception):
    """The run cannot go on, and the message says why. It is shown without a traceback."""

    status = ExitStatus.UNFINISHED
    is_said = False
    """Whether the user has been told already, as by the job that failed."""


class UserError(Stop):
    """Bad usage or config, which the user can mend."""

    status = ExitStatus.USAGE


class Negative(Stop):
    """The command finished, but a row failed or a search found nothing."""

    status = ExitStatus.NEGATIVE


def gravest(statuses: Iterable[ExitStatus]) -> ExitStatus:
    """A negative result outranks an unfinished one."""
    return min(filter(None, statuses), default=ExitStatus.OK)


def status_of(error: Exception) -> ExitStatus:
    return error.status if isinstance(error, Stop) else ExitStatus.UNFINISHED


class Unavailable(Exception):
    """Something is missing on this host for now, most often because a download failed."""


_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Replaces the characters that a terminal would act on, or that reverse text's direction."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
