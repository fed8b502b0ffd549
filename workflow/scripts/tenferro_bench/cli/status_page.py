"""Writes the status page from what is under result/."""

from contextlib import suppress
from pathlib import Path

from .. import console
from ..model.base import UserError
from ..model.places import RESULT, RUNS, TRIAL, write_atomically
from ..provision.git import git
from ..report.files import status_page
from ..store import ignores, manifests
from ..store.comparisons import comparison_of
from ..store.unit_tests import read_unit_tests
from ..views.comparison import ComparisonView
from ..views.status import by_machine

_SECTION = "\n## "


def write(base_url: str | None, *, private: bool) -> Path:
    """A `private` page also shows what git ignores, and so is ignored itself."""
    comparisons, absent = [], _not_checked_out()
    for report in manifests.find_reports():
        if report.kind == "compare" and (private or not report.hidden_folder):
            try:
                manifest = manifests.read_comparison_manifest(report.manifest)
                comparisons.append(ComparisonView(comparison_of(manifest)))
            except UserError as error:
                console.say(f"warning: {error}; {report.page} is left out")
    page = (TRIAL if private else RESULT) / "status.md"
    kept = {} if private else {k: v for k, v in _sections(_last(page)).items() if k in absent}
    if not (comparisons or kept):
        raise UserError("result/ has no published comparison; give BASE, CANDIDATE and --suite")

    if private:
        ignores.claim(TRIAL)
    text = status_page(by_machine(comparisons, read_unit_tests), page, base_url)
    sections = kept | _sections(text)
    heading = text.partition(_SECTION)[0]
    write_atomically(page, heading + "".join(sections[name] for name in sorted(sections)))
    ignores.show_published_runs()  # Another machine's folders may have been copied here.
    return page


def _sections(page: str) -> dict[str, str]:
    """By the profile in each one's heading."""
    parts = page.split(_SECTION)[1:]
    return {part.partition("\n")[0].replace("\\", ""): _SECTION + part for part in parts}


def _not_checked_out() -> set[str]:
    """The profiles with comparisons that git has, and that a sparse checkout leaves out."""
    try:
        entries = git("ls-files", "-z", "-t", "--", f"{RESULT}/*/compare/*", f"{RUNS}/*/compare/*")
    except UserError:  # This folder is in no repository.
        return set()
    paths = (Path(entry[2:]).parts for entry in entries.split("\0") if entry.startswith("S "))
    return {parts[parts.index("compare", 2) - 1] for parts in paths}


def _last(page: Path) -> str:
    with suppress(FileNotFoundError):
        return page.read_text(encoding="utf-8")
    with suppress(UserError):
        return git("show", f":./{page}") + "\n"
    return ""
