"""`report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..jobs import console, locks
from ..jobs.pairing import suites_in
from ..model.base import UserError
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
    # Matplotlib is slow to import, and no other command needs it.
    from ..jobs import render, render_comparison

    results.check_csv(csv)
    found = {path: _names(path) for path in find_manifests() if target in (None, _profile(path))}
    for suite in suites or ["all"]:
        if not any(suite in names for names in found.values()):
            which = "" if suite == "all" else f" of {suite}"
            where = f" for the profile {target}" if target else ""
            raise UserError(f"result/ has no report{which}{where}; `run` makes one")
    chosen = [path for path, names in found.items() if names & set(suites or ["all"])]

    lock = locks.hold_host()
    for manifest in chosen:
        if is_comparison(manifest):
            render_comparison.write(read_comparison_manifest(manifest), manifest.with_suffix(".md"))
        else:
            render.run(manifest, manifest.with_suffix(".md"))
    lock.release()
    reports = [manifest.with_suffix(".md") for manifest in chosen]
    # An old comparison's regression is no fault of today's, and its CSV has other columns.
    suites_own = [report for report in reports if not (is_comparison(report) or is_matrix(report))]
    judged = suites_own or list(filter(is_matrix, reports)) or reports
    well = console.announce(judged)
    results.hand_over([report for report in reports if report not in judged], None)
    results.hand_over(judged, csv)
    raise Exit(0 if well else 1)


def _profile(manifest: Path) -> str:
    return manifest.parts[2 if manifest.is_relative_to(TRIAL) else 1]


def _names(manifest: Path) -> set[str]:
    """Those that select the report."""
    return {"all", *suites_in(f"{manifest.parent.name}/{manifest.stem}")}
