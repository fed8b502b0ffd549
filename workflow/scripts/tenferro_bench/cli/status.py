"""`status`"""

from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..jobs.announce import announce
from ..jobs.pairing import pair_up
from ..jobs.plan_tests import tested
from ..model.base import ExitStatus, UserError
from ..model.places import LOCAL_PROFILE
from ..store.unit_tests import read_unit_tests
from . import options
from .settings import Settings


def status(
    baseline: Annotated[str | None, Argument(metavar="[BASE]", help="As in compare.")] = None,
    candidate: Annotated[str | None, Argument(help="Its unit tests are run too.")] = None,
    suites: options.Suites = None,
    links: Annotated[
        str | None, Option(metavar="URL", help="For a wiki: where this folder is on the web.")
    ] = None,
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    fresh: options.Fresh = False,
    slurm: options.Slurm = False,
    config_files: options.ConfigFiles = None,
) -> None:
    """Test and compare on this machine if given two sides, then write every machine's status."""
    from ..jobs.status import write  # SciPy would slow every other command.

    if not baseline and not suites:
        if given := options.given(target=target, tenferro=tenferro, fresh=fresh, slurm=slurm):
            raise UserError(
                f"--{next(iter(given))} would have no effect without BASE and CANDIDATE"
            )
        print(write(links, private=False))
        return
    if not (baseline and candidate):
        raise UserError("give both BASE and CANDIDATE, or neither to only write the page")
    names = options.suites_or_issue(suites, None)
    settings = Settings(
        config_files,
        names,
        slurm=slurm,
        target=target,
        baseline=baseline,
        candidate=candidate,
        tenferro=tenferro,
        fresh=fresh,
    )
    pairing = pair_up(settings.requests, "compare", settings.target, (baseline, candidate), names)
    subject = tested(settings.requests, settings.target, candidate)
    logs = [subject.path(trial=bool(pairing.trial))] if subject.command else []
    if not logs:
        console.say(f"{subject.label} has no `unit_tests` in the config, so none are run.")

    found = settings.make([pairing.path(), *logs]) or announce([pairing.path()])
    for log in logs:
        outcome = tests.status if (tests := read_unit_tests(log)) else "unavailable"
        console.say(f"The unit tests of {subject.label}: {outcome}; see {log}")
        if outcome == "failed":
            found = ExitStatus.NEGATIVE
        elif outcome == "unavailable":
            found = found or ExitStatus.UNFINISHED
    print(write(links, private=bool(pairing.trial) or settings.target == LOCAL_PROFILE))
    raise Exit(found)
