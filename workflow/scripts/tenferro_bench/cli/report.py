"""`report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..host import locks
from ..jobs.announce import announce
from ..jobs.pairing import suites_in
from ..model.base import ExitStatus, UserError
from ..model.places import TRIAL
from ..store.manifests import find_manifests, is_comparison, is_matrix, read_comparison_manifest
from . import options, results


def report(
    suites: Annotated[
        list[str] | None, Argument(metavar="[SUITE...]", help="By default, every report.")
    ] = None,
    target: Annotated[str | None, Option(metavar="PROFILE", help="Only this profile's.")] = None,
    csv: options.Csv = None,
) -> None:
    """Render the reports in result/ again from stored runs. Builds and measures nothing."""
    results.check_csv(csv)
    found = {path: _names(path) for path in find_manifests() if target in (None, _profile(path))}
    for suite in suites or ["all"]:
        if not any(suite in names for names in found.values()):
            which = "" if suite == "all" else f" of {suite}"
            where = f" for the profile {target}" if target else ""
            raise UserError(f"result/ has no report{which}{where}; `run` makes one")
    chosen = [path for path, names in found.items() if names & set(suites or ["all"])]

    with locks.hold_host():
        reports = list(filter(None, map(_render, chosen)))
    if not reports:
        raise Exit(ExitStatus.USAGE)
    # An old comparison's regression is no fault of today's, and its CSV has other columns.
    suites_own = [report for report in reports if not (is_comparison(report) or is_matrix(report))]
    judged = suites_own or list(filter(is_matrix, reports)) or reports
    status = announce(judged)
    results.hand_over(judged, csv, [report for report in reports if report not in judged])
    raise Exit(ExitStatus.USAGE if len(reports) < len(chosen) else status)


def _render(manifest: Path) -> Path | None:
    """A damaged run costs only the reports that show it, and those stay as they are."""
    from ..jobs import render, render_comparison  # Matplotlib would slow every other command.

    page = manifest.with_suffix(".md")
    try:
        if is_comparison(manifest):
            render_comparison.write(read_comparison_manifest(manifest), page)
        else:
            render.run(manifest, page)
    except UserError as error:
        console.error(f"{error}; {page} is skipped")
        return None
    return page


def _profile(manifest: Path) -> str:
    return manifest.parts[2 if manifest.is_relative_to(TRIAL) else 1]


def _names(manifest: Path) -> set[str]:
    """Those that select the report."""
    return {"all", *suites_in(f"{manifest.parent.name}/{manifest.stem}")}
