"""Writes the status page from what is under result/."""

from pathlib import Path

from ..model.base import UserError
from ..model.places import LOCAL_PROFILE, RESULT, TRIAL, write_atomically
from ..report.status import by_machine, render
from ..store import ignores, manifests
from ..store.comparisons import comparison_of
from . import console


def write(base_url: str | None, *, private: bool) -> Path:
    """A `private` page also shows what git ignores, and so is ignored itself."""
    comparisons = []
    for path in filter(manifests.is_comparison, manifests.find_manifests()):
        if private or not any(map(path.is_relative_to, (TRIAL, RESULT / LOCAL_PROFILE))):
            try:
                comparisons.append(comparison_of(manifests.read_comparison_manifest(path)))
            except UserError as error:
                console.say(f"warning: {error}; {path.with_suffix('.md')} is left out")
    if not comparisons:
        raise UserError("result/ has no published comparison; give BASE, CANDIDATE and --suite")

    page = (TRIAL if private else RESULT) / "status.md"
    ignores.hide_private(page)
    write_atomically(page, render(by_machine(comparisons), page, base_url))
    ignores.show_published_runs()  # Another machine's folders came with its own list.
    return page
