"""`report`"""

from typing import Annotated

from typer import Argument, Exit, Option

from ..jobs import console, locks
from ..model.base import UserError
from ..store.manifests import find_manifests
from . import options, results


def report(
    suites: Annotated[
        list[str] | None, Argument(metavar="[SUITE...]", help="By default, every report.")
    ] = None,
    target: Annotated[str | None, Option(metavar="PROFILE", help="Only this profile's.")] = None,
    csv: options.Csv = None,
) -> None:
    """Render the reports in result/ again from stored runs. Builds and measures nothing."""
    from ..jobs import render  # Matplotlib is slow to import, and no other command needs it.

    results.check_csv(csv)
    found = {path: "/".join([path.parent.name, path.stem]) for path in find_manifests()}
    found = {path: suite for path, suite in found.items() if target in (None, path.parts[-3])}
    for suite in suites or ["all"]:
        if not found or suite not in ("all", *found.values()):
            which = "" if suite == "all" else f" of {suite}"
            where = f" for the profile {target}" if target else ""
            raise UserError(f"result/ has no report{which}{where}; `run` makes one")
    chosen = [path for path, suite in found.items() if {suite, "all"} & set(suites or ["all"])]

    lock = locks.hold_host()
    for manifest in chosen:
        render.run(manifest, manifest.with_suffix(".md"))
    lock.release()
    reports = [manifest.with_suffix(".md") for manifest in chosen]
    well = console.announce(reports)
    results.hand_over(reports, csv)
    raise Exit(0 if well else 1)
