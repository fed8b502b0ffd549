"""How `run` and `report` end."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..model.base import UserError
from ..model.places import RESULT, RUNS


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


def hand_over(reports: Sequence[Path], csv: Path | None, others: Sequence[Path] = ()) -> None:
    """Prints the reports' paths, those of `others` first. These are no part of the CSV."""
    paths = sys.stdout
    if csv:
        first, *rest = (report.with_suffix(".csv").read_bytes() for report in reports)
        content = first + b"".join(sheet.partition(b"\n")[2] for sheet in rest)
        if _is_stdout(csv):
            paths = sys.stderr
            sys.stdout.buffer.write(content)
        else:
            csv.parent.mkdir(parents=True, exist_ok=True)
            csv.write_bytes(content)
    for report in (*others, *reports):
        print(report, file=paths)


def _is_stdout(path: Path) -> bool:
    try:
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False
