"""What a command gives back: the paths of its reports, and their rows as CSV."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from ..model.base import UserError
from ..model.crate import shown
from ..model.places import RESULT, RUNS, write_atomically
from ..model.reports import Report


def check_csv(path: Path | None) -> None:
    """Before the run, so that a typo costs no time."""
    if path is None:
        return
    if path.is_dir():
        raise UserError(f"--csv: {path} is a folder; give a file")
    if path.resolve().is_relative_to(RUNS.resolve()) or _is_report(path):
        raise UserError(f"--csv: {path} belongs to the stored results; give another file")


def _is_report(path: Path) -> bool:
    return path.resolve().is_relative_to(RESULT.resolve()) and path.with_suffix(".json").exists()


def print_paths(reports: Sequence[Report], csv: Path | None, others: Sequence[Report] = ()) -> None:
    """The paths of `others` come first, and their rows are left out of the CSV."""
    if csv:
        write_csv(csv, rows_of(reports))
    for report in (*others, *reports):
        print(shown(report.page), file=beside(csv))


def rows_of(reports: Sequence[Report]) -> bytes:
    first, *rest = (report.file(".csv").read_bytes() for report in reports)
    return first + b"".join(sheet.partition(b"\n")[2] for sheet in rest)


def write_csv(path: Path, content: bytes) -> None:
    if _is_stdout(path):
        sys.stdout.buffer.write(content)
    elif path.exists() and not path.is_file():  # A pipe, or a device.
        path.write_bytes(content)
    else:
        write_atomically(path.resolve(), content)


def beside(csv: Path | None) -> TextIO:
    """Where a command's other output goes."""
    return sys.stderr if csv and _is_stdout(csv) else sys.stdout


def _is_stdout(path: Path) -> bool:
    try:
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False
