"""`compare`"""

from typing import Annotated

from typer import Argument, Exit

from .. import console
from . import options
from .options import Flags
from .settings import Settings, required

_SIDE = "A backend's name, a tenferro source, or a revision of the one in --repo."


@options.takes(*options.MEASURING, "Benches", "Verdicts", "Output")
def compare(
    flags: Flags,
    baseline: Annotated[str, Argument(metavar="BASE", help=_SIDE)],
    candidate: Annotated[str, Argument(help="Likewise.")],
    suites: options.Suites = None,
) -> None:
    """Say which cases the candidate made slower or faster. Exits 1 on a regression."""
    settings = Settings(flags, required(suites, flags))
    report, trial = settings.pair_up("compare", baseline, candidate)
    if trial:
        console.say(f"This comparison is a trial: {'; '.join(trial)}.")
    status = settings.make([report])
    settings.print_paths([report])
    raise Exit(status)
