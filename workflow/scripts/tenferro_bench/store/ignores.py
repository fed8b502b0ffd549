"""Keeps out of git all but the published reports and the runs behind them.

The current folder may be any repository, so no file of the user's is changed or hidden. Each file
that is written here also hides itself, and so two machines never merge one.
"""

import re
from collections import defaultdict
from pathlib import Path

from ..model.base import UserError
from ..model.places import DRAFT, RUNS, write_atomically
from ..model.reports import Report
from . import folders
from .manifests import find_confirmations, find_reports, runs_behind

_FILE = ".gitignore"
_OUR_FILES = re.compile(rf"[0-9a-f]{{16}}|{DRAFT}|^(outdated/|logs/|(watch/)?lock$)")
_HEADING = "# Written by tenferro-bench: git sees only the runs behind published reports."


def claim(folder: Path) -> None:
    """Makes a folder that holds only our files, and that git does not see."""
    if _hides_all(folder) or _hides_all(folder.parent):
        return
    if _has_other_files(folder):
        raise UserError(
            f"{folder} holds files that may be yours, and tenferro-bench needs a folder of that "
            f"name. Move it or, if tenferro-bench made it, put a {_FILE} with the line * in it."
        )
    write_atomically(folder / _FILE, "*\n")


def hide_snakemakes_folder() -> None:
    if not (path := Path(".snakemake", _FILE)).exists():
        write_atomically(path, "*\n")


def hide_private(report: Report) -> None:
    if report.hidden_folder:
        claim(report.hidden_folder)


def hide_new_runs(place: str) -> None:
    """Call it before a run is written into this folder below data/results."""
    if not _is_ours(RUNS / place / _FILE):
        show_published_runs(RUNS / place)


def show_published_runs(*more: Path) -> None:
    published: dict[Path, set[str]] = defaultdict(set)
    for report in (*find_reports(), *find_confirmations()):
        if not report.hidden_folder:
            try:
                for run in (RUNS / name for name in runs_behind(report)):
                    published[run.parent].add(run.name)
            except UserError:
                continue  # Not ours to mend here, and no reason to hold this report back.
    for place in {*more, *(run.parent for run in folders.all_runs())}:
        shown = sorted(f"!/{name}/" for name in published[place])
        text = "\n".join([_HEADING, f"/{_FILE}", f"/{DRAFT}*", f"/{folders.NAMES}", *shown, ""])
        if not _is_ours(path := place / _FILE) or path.read_text(encoding="utf-8") != text:
            write_atomically(path, text)


def _is_ours(path: Path) -> bool:
    """False if there is no such file."""
    if path.exists() and not path.read_bytes().startswith(_HEADING.encode()):
        raise UserError(f"tenferro-bench needs {path} for itself; move its rules to a folder above")
    return path.exists()


def _hides_all(folder: Path) -> bool:
    return (folder / _FILE).is_file() and (folder / _FILE).read_bytes().split() == [b"*"]


def _has_other_files(folder: Path) -> bool:
    """Judges by the files' names: if work/ is removed during a run, the run makes its folders
    again without a .gitignore."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return not all(map(_OUR_FILES.search, names))
