"""Carries a command out, for the terminal and for the API alike."""

import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..host import locks
from ..model.base import UserError
from ..model.places import RESULT, RUNS, as_typed, write_atomically
from .answer import Answer
from .flags import Command, Output


def carry_out(command: Command) -> Answer:
    """Call it inside `crate.entered`. It also writes the rows to --csv."""
    csv = csv_of(command)
    if csv and csv.is_dir():  # Before the run, so that a typo costs no time.
        raise UserError(f"--csv: {csv} is a folder; give a file")
    if csv and _is_stored(csv):
        raise UserError(f"--csv: {csv} belongs to the stored results; give another file")
    with locks.use_cache() if command.uses_the_cache else nullcontext():
        answer = command.execute()
    if getattr(command, "dry_run", False):
        return replace(answer, sheets=())
    if csv and answer.sheets:
        first, *rest = (report.file(".csv").read_bytes() for report in answer.sheets)
        write_csv(csv, first + b"".join(sheet.partition(b"\n")[2] for sheet in rest))
    return answer


def csv_of(command: Command) -> Path | None:
    csv = command.csv if isinstance(command, Output) else None
    return as_typed(csv) if csv and str(csv) != "-" else csv


def _is_stored(path: Path) -> bool:
    is_a_report = (
        path.resolve().is_relative_to(RESULT.resolve()) and path.with_suffix(".json").exists()
    )
    return is_a_report or path.resolve().is_relative_to(RUNS.resolve())


def write_csv(path: Path, content: bytes) -> None:
    if is_stdout(path):
        sys.stdout.buffer.write(content)
    elif path.exists() and not path.is_file():  # A pipe, or a device.
        path.write_bytes(content)
    else:
        write_atomically(path.resolve(), content)


def is_stdout(path: Path) -> bool:
    try:
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False
