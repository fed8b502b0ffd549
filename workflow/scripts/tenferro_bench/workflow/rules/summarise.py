"""Rules `gaps`, `publish_gaps`, `status`, `site` and `committed`: they follow the reports."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ...model.base import UserError
from ...model.fingerprint import file_fingerprint, fingerprint
from ...model.places import (
    COMMITTED,
    GAPS,
    RESULT,
    RUNS,
    SITE,
    STATE,
    TRIAL,
    write_atomically,
)
from ...model.reports import Report
from ...store import folders, ignores
from ...store.manifests import find_confirmations, find_reports, runs_behind
from ...store.watches import find_watches
from .confirm import ConfirmResult
from .render import code_that_renders


def run(_: Path, page: Path, *inputs: Path) -> None:
    from ...pages.reports import summaries
    from ...pages.site.build import build

    if page.is_relative_to(COMMITTED):
        write_atomically(page, original_of(page).read_bytes())
        return
    if page == SITE:
        build(page.parent)
    elif page == GAPS:
        summaries.write_gaps()
    elif page.name == GAPS.name:
        summaries.write_gaps_of(page.parent.name, ConfirmResult.read(inputs[0]).confirmation)
    else:
        summaries.write_status(None, private=False)
    write_atomically(stamp_of(page), state_of(page))


def is_current(page: Path, *, coming: bool) -> bool:
    """`coming` says that this command may yet publish a report."""
    with suppress(FileNotFoundError):
        if not page.is_relative_to(COMMITTED):
            return stamp_of(page).read_text(encoding="utf-8") == state_of(page)
        if not (original_of(page).is_file() or coming):
            raise UserError(f"{original_of(page)} is not there. Name that path to measure it")
        ignores.claim(COMMITTED)
        return page.read_bytes() == original_of(page).read_bytes()
    return False


def original_of(copy: Path) -> Path:
    return RESULT / copy.relative_to(COMMITTED)


def log_of(page: Path) -> Path:
    return STATE / "logs" / f"{page}.log"


def stamp_of(page: Path) -> Path:
    """Holds `state_of` the page, as it was when the page was written."""
    return STATE / "outdated" / f"{page}.made"


def state_of(page: Path) -> str:
    """The fingerprint of the page, and of all that it is made from."""
    reports = [each for each in (*find_reports(), *find_watches()) if not each.trial]
    of_gaps = page.name == GAPS.name
    reports += find_confirmations()
    beside = []
    if of_gaps and page != GAPS:
        own = Report.of_gaps(page.parent.name)
        reports = [e for e in reports if e == own or (e.kind, e.profile) == ("suite", own.profile)]
        beside = [own.file(".csv"), own.file(".svg")]
    elif page != SITE:
        kinds = ["suite", "gaps"] if of_gaps else ["compare", "watch"]
        reports = [each for each in reports if each.kind in kinds and not each.hidden_folder]
    files = [report.page if report.kind == "watch" else report.manifest for report in reports]
    runs = folders.all_runs() if page == SITE else []
    for report in (each for each in reports if each.kind != "watch" and page != SITE):
        with suppress(UserError):
            runs += (RUNS / name for name in runs_behind(report))
    if not of_gaps:
        files += sorted(RESULT.glob("*/unit-tests/*"))
    if page == SITE:
        files += sorted(TRIAL.glob("*/explain/*/*/*.json"))
    # A run never changes, so its files' times only have to show damage.
    stored = [
        (str(path), path.stat().st_mtime_ns) for run in runs for path in sorted(run.glob("*"))
    ]
    # A watch that has stopped grows stale, and its page says so.
    hour = any(each.kind == "watch" for each in reports) and f"{datetime.now(UTC):%F %H}"
    made = sorted(map(str, SITE.parent.rglob("*"))) if page == SITE else []
    contents = {str(path): file_fingerprint(path) for path in (page, *beside, *files)}
    return fingerprint(contents, stored, hour, code_that_renders(), made)
