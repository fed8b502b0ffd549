"""`compare`"""

from typing import Annotated

from typer import Argument, Exit

from .. import console
from . import next_steps, options
from .options import Flags
from .settings import Settings


@options.takes(*options.MEASURING, "Benches", "Verdicts", "Output")
def compare(
    flags: Flags,
    baseline: Annotated[str, Argument(metavar="BASE", help=options.SIDE)],
    candidate: options.Candidate = None,
    suites: options.Suites = None,
) -> None:
    """Say which cases the candidate made slower or faster. Exits 1 on a regression."""
    settings = Settings(flags, suites or [])
    sides = settings.sides(baseline, candidate)
    report, trial = settings.pair_up("compare", *sides)
    if trial:
        console.say(f"This comparison is a trial: {'; '.join(trial)}.")
    status = settings.make([report])
    settings.print_paths([report])
    if not settings.dry:
        next_steps.after_comparison(report, sides, suites or [], flags)
    raise Exit(status)
