"""Rule `publish`: copies a rendered report into result/, and lets git see its runs."""

from pathlib import Path

from ..model.places import write_atomically
from ..store import ignores
from .orders import suffixes_of


def run(page: Path, report: Path) -> None:
    ignores.hide_private(report)
    for suffix in suffixes_of(report):
        write_atomically(report.with_suffix(suffix), page.with_suffix(suffix).read_bytes())
    ignores.show_published_runs()
