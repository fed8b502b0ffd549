"""`gaps`"""

from typing import Annotated

from ..model.base import ExitStatus
from ..model.places import GAPS
from ..model.reports import Report
from ..pages.reports.terminal import announce_gaps
from ..workflow import engine
from .answer import Answer
from .flags import Command, DryRun, Output, ProfileFlags, switch
from .settings import Settings


class Gaps(Output, ProfileFlags, Command):
    """List what to optimise next, from a profile's reports. The top is measured again in pairs."""

    fresh: Annotated[bool, switch("--fresh", "Confirm again what is stored.")] = False
    dry_run: DryRun = False

    def execute(self) -> Answer:
        settings = Settings(self)
        settings.requests.target(settings.target)
        report = Report.of_gaps(settings.target)
        pages = [report.page] if report.hidden_folder else [report.page, GAPS]
        engine.make(settings.requests, [], pages, dry=settings.dry)
        return Answer.of(ExitStatus.OK if settings.dry else announce_gaps(report.profile), report)
