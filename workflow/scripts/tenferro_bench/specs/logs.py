"""How a job's log says why it failed, since Snakemake does not pass exit statuses on."""

import traceback
from contextlib import suppress
from pathlib import Path

from ..model.base import ExitStatus

_ENDING = "The job ended with status {}.\n"


def log_exception(log: Path, status: ExitStatus | None = None) -> None:
    """Adds the exception that is being handled, if the disk has room."""
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        traceback.print_exc(file=file)
        if status:
            file.write(_ENDING.format(status.value))


def ended_with(log: Path, status: ExitStatus) -> bool:
    return log.exists() and log.read_bytes().endswith(_ENDING.format(status.value).encode())


def last_error(log: Path) -> str:
    """The message that a job ended with, if it ended with one."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
    ended = len(lines) > 1 and lines[-1].startswith(_ENDING.partition("{")[0])
    return lines[-2].partition(": ")[2] if ended else ""
