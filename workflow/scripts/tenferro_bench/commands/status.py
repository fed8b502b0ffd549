"""`status`"""

from typing import Annotated

from typer import Argument

from .. import console
from ..model.base import ExitStatus, UserError
from ..model.reports import Report
from ..unit_tests.record import read_unit_tests
from ..unit_tests.request import tested
from .answer import Answer
from .flags import Command, Measuring, Output, Suites, Text, Verdicts, spelt, value
from .settings import Settings


class Status(Output, Verdicts, Measuring, Command):
    """Test and compare on this machine if given two sides, then write every machine's status."""

    baseline: Annotated[Text, Argument(metavar="[BASE]", help="As in compare.")] = None
    candidate: Annotated[Text, Argument(help="Its unit tests are run too.")] = None
    suites: Suites = None
    links: Annotated[Text, value("For a wiki: where this folder is on the web.", "URL")] = None

    def execute(self) -> Answer:
        from ..pages.reports.summaries import write_status  # SciPy would slow every other command.

        if not (self.baseline or self.suites):
            if given := [name for name in self.given() if name not in ("config_files", "links")]:
                raise UserError(
                    f"{spelt(given[0])} would have no effect without BASE and CANDIDATE"
                )
            return Answer(paths=[write_status(self.links, private=False)])
        if not (self.baseline and self.candidate):
            raise UserError("give both BASE and CANDIDATE, or neither to only write the page")
        settings = Settings(self, self.suites or [])
        asked = settings.pair_up("compare", self.baseline, self.candidate)
        comparison = asked.report
        tests = tested(settings.requests, settings.target, self.candidate, trial=comparison.trial)
        if not tests.command:
            console.say(f"{tests.report.name} has no `unit_tests` in the config, so none are run.")

        status = settings.make(*[asked, tests] if tests.command else [asked]).status
        if settings.dry:
            return Answer()
        if tests.command:
            status = _with_unit_tests(status, tests.report)
        page = write_status(self.links, private=bool(comparison.hidden_folder))
        return Answer(status, [page], [comparison])


def _with_unit_tests(status: ExitStatus, log: Report) -> ExitStatus:
    outcome = tests.status if (tests := read_unit_tests(log.page)) else "unavailable"
    console.say(f"The unit tests of {log.name}: {outcome}; see {log.page}")
    if outcome == "unavailable":
        return status or ExitStatus.UNFINISHED
    return ExitStatus.NEGATIVE if outcome == "failed" else status
