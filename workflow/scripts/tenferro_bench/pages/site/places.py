"""Where each page of the site is."""

from dataclasses import dataclass
from typing import NamedTuple

from ...model.fingerprint import fingerprint
from ...model.manifest import Entry
from ...model.places import LOCAL_PROFILE, RESULT
from ...model.reports import Report
from ...model.task import CRITERION
from ...model.text import threads_label
from ..views.verdicts import JudgedRow


class CaseKey(NamedTuple):
    """A case has one page, whether a suite's report or a comparison shows it."""

    area: str
    suite: str
    case: str
    of_a_bench: bool = False

    @property
    def page(self) -> str:
        """Ids and the names of benches may be any text, so they stand as fingerprints."""
        suite = f"{CRITERION}/{fingerprint(self.suite)}" if self.of_a_bench else self.suite
        return f"reports/{self.area}/{suite}/{fingerprint(self.case)}.html"


@dataclass(frozen=True)
class Place:
    """Where a report's pages are, and whether its numbers are published ones."""

    report: Report
    trial: tuple[str, ...] = ()

    @property
    def folder(self) -> str:
        return f"reports/{self.report.file('').relative_to(RESULT).as_posix()}"

    @property
    def index(self) -> str:
        return f"{self.folder}/index.html"

    @property
    def files(self) -> dict[str, str]:
        """By what each is, the copies of the report's own files. They stand beside its folder."""
        names = {"Markdown": ".md", "short form": ".comment.md", "CSV": ".csv", "plot": ".svg"}
        return {name: self.folder + s for name, s in names.items() if self.report.file(s).exists()}

    @property
    def profile(self) -> str:
        return self.report.profile

    @property
    def name(self) -> str:
        name = self.report.sides.replace("..", " → ", 1) or self.report.name
        return f"{name} ({self.report.label})" if self.report.label else name

    @property
    def local(self) -> bool:
        return self.profile == LOCAL_PROFILE

    def key_of(self, case: str, suite: str | None = None) -> CaseKey:
        report = self.report
        return CaseKey(report.area, suite or report.name, case, report.is_of_benches)

    def page_of(self, case: str, suite: str | None = None) -> str:
        return self.key_of(case, suite).page


def row_name(row: Entry | JudgedRow, comparison: Place | None = None) -> str:
    """Tells the rows of a case's page apart. A link names the one whose commands are opened."""
    name = f"{row.backend} at {threads_label(row.threads)}" if row.threads else row.backend
    return f"{name}, in {comparison.name}" if comparison else name


def folder_of_run(name: str) -> str:
    return f"runs/{name}"
