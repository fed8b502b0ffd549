"""Rule `render`: makes a report's files from its manifest and the stored runs."""

from pathlib import Path

from ..model.places import write_together
from ..model.reports import Report
from ..report.files import files_of


def run(_: Path, page: Path, manifest: Path, report_page: Path) -> None:
    files = files_of(Report.at(report_page), manifest)
    write_together({page.with_suffix(suffix): content for suffix, content in files.items()})
