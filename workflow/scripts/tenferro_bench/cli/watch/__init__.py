"""`watch`: one pass of the nightly job. docs/watching.md is the guide."""

from typing import Annotated

from typer import Exit, Option

from ...catalog.config import Watching, load_config
from ...model.base import UserError
from .. import options
from ..options import Flags
from ..settings import Settings

_OF_ONE_COMPARISON = [
    "reference",
    "strict",
    "explain",
    "budget_s",
    "fresh",
    "fresh_backends",
    "slurm",
    "dry_run",
]


@options.takes(*options.MEASURING, "Benches", "Verdicts", but=_OF_ONE_COMPARISON)
def watch(
    flags: Flags,
    suites: options.Suites = None,
    branch: Annotated[
        str | None, Option(metavar="NAME", help="By default, the revision in --repo, or HEAD.")
    ] = None,
    anchor: Annotated[
        str | None,
        Option(metavar="REV", help="What to find creep against. By default, the latest tag."),
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="For the whole pass. By default, five hours.")
    ] = None,
) -> None:
    """Judge a branch's new commits, find the cause of each slowdown, and write the site.

    It is meant for cron, a timer or Actions. Exits 1 if it found a new regression.
    """
    from .one_pass import run_pass  # SciPy would slow every other command.

    own = options.given({"branch": branch, "anchor": anchor, "budget_s": budget})
    watching: Watching = load_config(flags["config_files"] or [], {"watch": own}).watch
    if not (suites or flags["bench"] or flags["issue"]):
        if watching.suites and watching.bench:
            raise UserError("watch: give `suites` or `bench`, not both")
        suites, flags = list(watching.suites or ()), flags | {"bench": watching.bench}
    raise Exit(run_pass(Settings(flags, suites or []), watching))
