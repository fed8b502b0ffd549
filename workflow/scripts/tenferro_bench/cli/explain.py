"""`explain`"""

from typing import Annotated

from typer import Argument, Exit

from ..model.base import UserError
from . import options
from .options import Flags
from .settings import ANY, Settings

_OF_A_GATE = ["reference", "strict", "threshold", "explain"]


@options.takes(*options.MEASURING, "Benches", "Verdicts", "Output", but=_OF_A_GATE)
def explain(
    flags: Flags,
    baseline: Annotated[str, Argument(metavar="BASE", help=options.SIDE)],
    candidate: options.Candidate = None,
    suites: options.Suites = None,
) -> None:
    """Show which functions made a case slower or faster, by default at one thread.

    Name the case with --cases. Of several, it takes the one that changed most.
    """
    settings = Settings(flags, suites or [ANY], threads="1")
    if not settings.chooses_cases:
        raise UserError("name the case with --cases, or give --issue or --bench")
    settings.update(threshold=None, threshold_of={})  # A change of any size may be explained.
    report, _ = settings.pair_up("explain", *settings.sides(baseline, candidate))
    status = settings.make([report])
    settings.print_paths([report])
    raise Exit(status)
