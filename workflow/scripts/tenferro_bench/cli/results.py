"""How `run` and `report` end."""

from collections.abc import Sequence
from pathlib import Path

from ..model.base import UserError
from ..model.places import RESULT, RUNS


def check_csv(path: Path | None) -> None:
    """Before the run, so that a slip costs no time."""
    if path is None:
        return
    if path.is_dir():
        raise UserError(f"--csv: {path} is a folder; give a file")
    if path.resolve().is_relative_to(RUNS.resolve()) or _is_report(path):
        raise UserError(f"--csv: {path} belongs to the stored results; give another file")


def _is_report(path: Path) -> bool:
    return path.resolve().is_relative_to(RESULT.resolve()) and path.with_suffix(".json").exists()


def hand_over(reports: Sequence[Path], csv: Path | None) -> None:
    if csv:
        sheets = [report.with_suffix(".csv").read_bytes() for report in reports]
        csv.parent.mkdir(parents=True, exist_ok=True)
        csv.write_bytes(sheets[0] + b"".join(sheet.partition(b"\n")[2] for sheet in sheets[1:]))
    for report in reports:
        print(report)
