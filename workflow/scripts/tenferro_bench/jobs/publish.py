"""Rule `publish`: copies a rendered report into result/, and lets git see its runs."""

from pathlib import Path

from ..model.places import DRAFT, is_ours, write_together
from ..model.reports import Report
from ..store import ignores


def run(_: Path, page: Path, rendered: Path) -> None:
    report = Report.at(page)
    ignores.hide_private(report)
    # Git would see what a killed job left.
    for abandoned in filter(is_ours, page.parent.glob(f"{DRAFT}*")):
        abandoned.unlink()
    write_together({report.file(s): rendered.with_suffix(s).read_bytes() for s in report.suffixes})
    ignores.show_published_runs()
