"""Rule `publish`: copies a rendered report into result/, and lets git see its runs."""

from pathlib import Path

from ..model.places import DRAFT, is_ours, write_together
from ..store import ignores
from .orders import suffixes_of


def run(page: Path, report: Path) -> None:
    ignores.hide_private(report)
    # Git would see what a killed job left.
    for abandoned in filter(is_ours, report.parent.glob(f"{DRAFT}*")):
        abandoned.unlink()
    suffixes = suffixes_of(report)
    write_together({report.with_suffix(s): page.with_suffix(s).read_bytes() for s in suffixes})
    ignores.show_published_runs()
