"""Writes the pages that sum up what is under result/: the gaps, and the status."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ... import console
from ...model.base import UserError
from ...model.places import GAPS, RESULT, RUNS, STATUS, TRIAL, write_atomically
from ...model.text import one_line
from ...sources.git import git
from ...store import ignores, manifests
from ...store.watches import find_watches
from ..views.gaps import machine_gaps
from ..views.machines import read_machines
from ..views.suite import SuiteView
from .files import gaps_page, status_page

_SECTION = "\n## "
_MOST_GAPS = 5


def write_gaps(*, if_any: bool = False) -> None:
    """With `if_any`, no page is started that would have nothing to show."""
    suites = defaultdict(list)
    for report in manifests.find_reports():
        if report.kind == "suite" and not report.hidden_folder:
            suites[report.profile].append(SuiteView.read(report.manifest))
    machines = [machine_gaps(profile, own, _MOST_GAPS) for profile, own in suites.items()]
    if any(machines) or GAPS.exists() or not if_any:
        write_atomically(GAPS, gaps_page(list(filter(None, machines)), GAPS))


def place_of(*, private: bool) -> Path:
    return TRIAL / STATUS.name if private else STATUS


def write_status(base_url: str | None, *, private: bool) -> Path:
    """A `private` page also shows what git ignores, and so is ignored itself."""
    found = [*manifests.find_reports(), *find_watches()]
    reports, skipped = [each for each in found if private or not each.hidden_folder], list[str]()
    # With no watch, the page stays the same for as long as the results do.
    now = datetime.now(UTC) if any(each.kind == "watch" for each in reports) else None
    machines, absent = read_machines(reports, skipped, now), _not_checked_out()
    for problem in skipped:
        console.say(one_line(f"warning: {problem}; it is left out"))
    page = place_of(private=private)
    kept = {} if private else {k: v for k, v in _sections(_last(page)).items() if k in absent}
    if not (machines or kept):
        raise UserError("result/ has no published comparison; give BASE, CANDIDATE and --suite")

    if private:
        ignores.claim(TRIAL)
    text = status_page(machines, page, base_url)
    sections = kept | _sections(text)
    # A section that is kept keeps its line of health too.
    lines = (line for line in _last(page).splitlines() if line.startswith("- **"))
    old = [line for line in lines if line.split("**")[1].replace("\\", "") in kept]
    heading = text.partition(_SECTION)[0].replace("\n\n", "\n".join(["\n", *old, ""]), 1)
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
