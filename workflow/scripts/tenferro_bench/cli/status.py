"""`status`"""

from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..model.base import ExitStatus, UserError
from ..model.crate import shown
from ..model.reports import Report
from ..selection.unit_tests import tested
from ..store.unit_tests import read_unit_tests
from . import options, results
from .options import Flags
from .settings import Settings


@options.takes(*options.MEASURING, "Verdicts", "Output")
def status(
    flags: Flags,
    baseline: Annotated[str | None, Argument(metavar="[BASE]", help="As in compare.")] = None,
    candidate: Annotated[str | None, Argument(help="Its unit tests are run too.")] = None,
    suites: options.Suites = None,
    links: Annotated[
        str | None, Option(metavar="URL", help="For a wiki: where this folder is on the web.")
    ] = None,
) -> None:
    """Test and compare on this machine if given two sides, then write every machine's status."""
    from ..report.summaries import write_status  # SciPy would slow every other command.

    if not baseline and not suites:
        if given := [name for name in options.given(flags) if name != "config_files"]:
            flag = options.spelt(given[0])
            raise UserError(f"{flag} would have no effect without BASE and CANDIDATE")
        print(shown(write_status(links, private=False)))
        return
    if not (baseline and candidate):
        raise UserError("give both BASE and CANDIDATE, or neither to only write the page")
    settings = Settings(flags, suites or [])
    comparison, _ = settings.pair_up("compare", baseline, candidate)
    subject = tested(settings.requests, settings.target, candidate, trial=comparison.trial)
    if not subject.command:
        console.say(f"{subject.report.name} has no `unit_tests` in the config, so none are run.")

    found = settings.make([comparison, subject.report] if subject.command else [comparison])
    if settings.dry:
        return
    if subject.command:
        found = _with_unit_tests(found, subject.report)
    if settings.csv:
        results.write_csv(settings.csv, results.rows_of([comparison]))
    page = write_status(links, private=bool(comparison.hidden_folder))
    print(shown(page), file=results.beside(settings.csv))
    raise Exit(found)


def _with_unit_tests(status: ExitStatus, log: Report) -> ExitStatus:
    outcome = tests.status if (tests := read_unit_tests(log.page)) else "unavailable"
    console.say(f"The unit tests of {log.name}: {outcome}; see {log.page}")
    if outcome == "unavailable":
        return status or ExitStatus.UNFINISHED
    return ExitStatus.NEGATIVE if outcome == "failed" else status
