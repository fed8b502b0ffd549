"""Gathers each machine's latest comparisons under result/, and writes the status page."""

from pathlib import Path

from ..model.base import UserError
from ..model.comparison import Comparison
from ..model.places import LOCAL_PROFILE, RESULT, TRIAL, UNIT_TESTS, write_atomically
from ..report.status import MachineStatus, render
from ..store import ignores, manifests
from ..store.comparisons import comparison_of
from ..store.unit_tests import read_unit_tests
from . import console


def write(base_url: str | None, *, private: bool) -> Path:
    """A `private` page also shows what git ignores, and so is ignored itself."""
    by_profile: dict[str, list[Comparison]] = {}
    for path in filter(manifests.is_comparison, manifests.find_manifests()):
        if private or not any(map(path.is_relative_to, (TRIAL, RESULT / LOCAL_PROFILE))):
            try:
                comparison = comparison_of(manifests.read_comparison_manifest(path))
            except UserError as error:
                console.say(f"warning: {error}; {path.with_suffix('.md')} is left out")
            else:
                by_profile.setdefault(comparison.outline.profile, []).append(comparison)
    if not by_profile:
        raise UserError("result/ has no published comparison; give BASE, CANDIDATE and --suite")

    page = (TRIAL if private else RESULT) / "status.md"
    machines = [_latest(by_profile[profile]) for profile in sorted(by_profile)]
    ignores.hide_private(page)
    write_atomically(page, render(machines, page, base_url))
    ignores.show_published_runs()  # Another machine's folders came with its own list.
    return page


def _latest(comparisons: list[Comparison]) -> MachineStatus:
    """The newest, with the others of its sides and its host that repeat none of its suites."""
    newest, *older = sorted(comparisons, key=lambda each: each.run.timestamp, reverse=True)
    chosen, folder = [newest], Path(newest.outline.path).parents[1]
    for each in older:
        seen = {suite for other in chosen for suite in other.outline.suites}
        same_host = each.run.runs[0].host.key == newest.run.runs[0].host.key
        beside = Path(each.outline.path).parents[1] == folder
        if beside and same_host and seen.isdisjoint(each.outline.suites):
            chosen.append(each)
    log = folder.parents[1] / UNIT_TESTS / f"{newest.outline.sides[1]}.txt"
    return MachineStatus(sorted(chosen, key=lambda c: c.outline.path), read_unit_tests(log), log)
