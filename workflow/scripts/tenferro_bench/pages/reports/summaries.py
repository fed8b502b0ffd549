"""Writes the pages that sum up what is under result/: the gaps, and the status."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ... import console
from ...model.base import UserError
from ...model.comparison import Confirmation
from ...model.places import GAPS, RESULT, RUNS, STATUS, TRIAL, write_atomically, write_together
from ...model.reports import Report
from ...model.text import distinct, one_line
from ...ranking.items import has_tenferro
from ...ranking.lists import suites_of
from ...ranking.view import GapsView
from ...sources.git import git
from ...store import ignores, manifests
from ...store.watches import find_watches
from ..views.machines import read_machines
from .files import gaps_files, gaps_in_short, status_page

_SECTION = "\n## "


def write_gaps(*, with_profiles: bool = False) -> None:
    """The short page over all that is published and, `with_profiles`, each profile's own.

    `report` asks for those. It starts no empty one, and no short page without tenferro's rows.
    """
    reports = (each for each in manifests.find_reports("suite") if not each.trial)
    views, wanted = [], GAPS.exists() or not with_profiles
    for report in map(Report.of_gaps, distinct(each.profile for each in reports)):
        if report.hidden_folder and not with_profiles:
            continue
        view = GapsView.read(report.profile)
        wanted |= has_tenferro(view.suites) and not report.hidden_folder
        if with_profiles and (view.is_worth_showing or report.page.exists()):
            write_together({report.file(s): text for s, text in gaps_files(view).items()})
        if view.is_worth_showing and not report.hidden_folder:
            views.append(view)
    if views or wanted:
        write_atomically(GAPS, gaps_in_short(sorted(views, key=lambda view: -len(view.suites))))


def write_gaps_of(profile: str, confirmation: Confirmation) -> None:
    files = {".json": manifests.text_of(confirmation)}
    files |= gaps_files(GapsView(profile, suites_of(profile), confirmation))
    write_together({Report.of_gaps(profile).file(s): text for s, text in files.items()})
    ignores.show_published_runs()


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
