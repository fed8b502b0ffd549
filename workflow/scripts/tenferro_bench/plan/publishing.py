"""Whether a report under result/ is the rendering of today's rows."""

import os
import time
from pathlib import Path

from ..model.places import STATE, write_atomically
from ..model.reports import Report


def is_published(rendered: Path, report: Report) -> bool:
    try:
        return all(
            rendered.with_suffix(suffix).read_bytes() == report.file(suffix).read_bytes()
            for suffix in report.suffixes
        )
    except FileNotFoundError:
        return False


def mark_outdated(report: Report) -> Path:
    """An input that is newer than the report.

    While a report exists, Snakemake does not look for the missing files behind it.
    """
    mark = STATE / "outdated" / report.page
    write_atomically(mark, f"{time.time_ns()}\n")
    earlier = mark.stat().st_mtime - 1
    for path in map(report.file, report.suffixes):
        if path.exists() and path.stat().st_mtime > earlier:
            os.utime(path, (earlier, earlier))
    return mark
