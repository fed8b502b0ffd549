"""Rules `gaps`, `status`, `site` and `committed`: write a file from the published reports."""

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
from ...store import folders, ignores
from ...store.manifests import find_reports, runs_behind
from ...store.watches import find_watches
from .render import code_that_renders


def run(_: Path, page: Path, *__: Path) -> None:
    from ...pages.reports import summaries
    from ...pages.site.build import build

    if page.is_relative_to(COMMITTED):
        write_atomically(page, original_of(page).read_bytes())
        return
    if page == SITE:
        build(page.parent)
    elif page == GAPS:
        summaries.write_gaps()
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
    if page != SITE:
        kinds = ["suite"] if page == GAPS else ["compare", "watch"]
        reports = [each for each in reports if each.kind in kinds and not each.hidden_folder]
    files = [report.page if report.kind == "watch" else report.manifest for report in reports]
    runs = folders.all_runs() if page == SITE else []
    for report in (each for each in reports if each.kind != "watch" and page != SITE):
        with suppress(UserError):
            runs += (RUNS / name for name in runs_behind(report))
    if page != GAPS:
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
    contents = {str(path): file_fingerprint(path) for path in (page, *files)}
    return fingerprint(contents, stored, hour, code_that_renders(), made)
