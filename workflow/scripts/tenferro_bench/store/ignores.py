"""Keeps out of git all but the published reports and the runs behind them."""

from pathlib import Path

from ..model.base import UserError
from ..model.places import LOCAL_PROFILE, RESULT, RUNS, TRIAL, WORK, write_atomically
from .manifests import find_manifests, runs_behind

_PRIVATE_REPORTS = (TRIAL, RESULT / LOCAL_PROFILE)
_RUNS_IGNORE = RUNS / ".gitignore"


def hide_scratch() -> None:
    """Each folder ignores itself, since the current folder may be any repository."""
    for folder in (WORK, Path(".snakemake")):
        _hide(folder)


def hide_private(report: Path) -> None:
    for folder in _PRIVATE_REPORTS:
        if report.is_relative_to(folder):
            _hide(folder)


def hide_new_runs() -> None:
    if not _RUNS_IGNORE.exists():
        show_published_runs()


def show_published_runs() -> None:
    published = set()
    for path in find_manifests():
        if not any(map(path.is_relative_to, _PRIVATE_REPORTS)):
            try:
                published.update(runs_behind(path))
            except UserError:
                continue  # Not ours to mend here, and no reason to hold this report back.
    shown = [f"!/{name}/" for name in sorted(published)] or ["/.gitignore"]
    heading = "# Written by tenferro-bench: git sees only the runs behind published reports."
    write_atomically(_RUNS_IGNORE, "\n".join([heading, "/*/*/*/*", *shown, ""]))


def _hide(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n")
