"""What the workflow says to the user. All of it goes to stderr."""

import sys
from collections.abc import Iterable
from pathlib import Path

from ..analysis.outcome import outcome_of
from ..report.text import one_line
from ..store import manifests

_MOST_LISTED = 5
_LONGEST_REASON = 300


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def error(cause: object) -> None:
    say(f"error: {cause}")


def announce(reports: Iterable[Path], *, only_problems: bool = False) -> bool:
    """Says how each report came out, and returns whether all is well."""
    well = True
    for report in reports:
        manifest = manifests.read_manifest(report.with_suffix(manifests.SUFFIX))
        outcome = outcome_of(manifests.entries_of(manifest), manifest.outline.known_failures)
        well &= not outcome.problems
        if outcome.problems or not only_problems:
            say(f"{manifest.outline.suite}: {outcome.tally()}")
        for entry in outcome.problems[:_MOST_LISTED]:
            row = f"{entry.case.id} ({entry.backend}, t{entry.threads})"
            say(one_line(f"  {row} {entry.row.status}: {entry.row.reason[:_LONGEST_REASON]}"))
        if len(outcome.problems) > _MOST_LISTED:
            say(f"  and {len(outcome.problems) - _MOST_LISTED} more; see {report}")
    return well
