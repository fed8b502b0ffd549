"""A pass: judges what is new within the budget, and then shows how it went."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from .. import console
from ..bisection.comparer import Comparer, OutOfTime
from ..catalog.config import Watching
from ..commands.answer import Answer
from ..commands.settings import Settings
from ..host import deadline, locks
from ..model.base import ExitStatus, Stop, UserError, status_of
from ..model.fingerprint import fingerprint
from ..model.places import SITE, STATE, WORK, is_ours, write_atomically
from ..model.public import public_text
from ..model.reports import Report
from ..model.run import timestamp
from ..model.text import one_line
from ..model.watch import Cause, Regression
from ..pages.reports import summaries
from ..pages.site import build
from ..pages.views.watch import RegressionView
from ..sources.git import public
from ..store import ignores
from .branch import Branch
from .judging import Judging
from .record import WatchRecord

_SITE = SITE.parent
_STOPPED = "it was stopped, or it is still running"
_MOST_FUNCTIONS = 5
_JOB_FILES_KEPT_S = 14 * 86_400


def run_pass(settings: Settings, watching: Watching) -> Answer:
    branch = Branch(settings, watching)
    ignores.claim(STATE)
    with locks.hold_watch():
        record, status = WatchRecord(branch), ExitStatus.OK
        record.update(started=timestamp(), problem=_STOPPED)
        try:
            with deadline.within(watching.budget_s):
                _judge_what_is_new(branch, record)
            record.update(problem="", last_good=record.watch.started)
        except (Stop, OSError) as error:
            if isinstance(error, UserError) and record.is_empty:  # A typo starts no watch.
                _forget(record)
                raise
            console.error(error)
            problem = public_text(public(str(error))).rstrip(".")
            # A head that cannot be judged must not hold up the later ones.
            unfinished = record.watch.unfinished if isinstance(error, OutOfTime) else None
            record.update(problem=problem, unfinished=unfinished)
            status = status_of(error)
        if any(not each.is_lost for each in record.watch.not_judged):
            status = status or ExitStatus.UNFINISHED
        pages, new = [_write_status(record)], _announce(record)
        try:
            pages.append(_write_site(record))
        except (Stop, OSError) as error:  # What was found must still be told.
            console.error(error)
            status = status or status_of(error)
        sheets = [Report.at(last)] if (last := record.watch.comparison) else []
        return Answer(ExitStatus.NEGATIVE if new else status, [*pages, *new], sheets)


def _judge_what_is_new(branch: Branch, record: WatchRecord) -> None:
    watch, config = record.watch, branch.settings.config
    gate = fingerprint(config.gate(), config.known_failures, branch.anchor)
    is_settled = all(each.is_lost for each in watch.not_judged) and not watch.unfinished
    if (branch.head, gate) == (watch.done, watch.gate) and is_settled:
        console.say(f"Nothing is new since {branch.head[:12]}.")
        return
    if not (watch.judged or watch.first):  # The next head may have another parent or tag.
        record.update(first=branch.first_reference(branch.head))
    _write_status(record)  # If this pass is killed, the status page then says so.
    comparer = Comparer(branch.settings, branch.typed)
    for head in dict.fromkeys([watch.unfinished, branch.head]):
        if head and head in branch.ancestors(branch.head):
            record.update(unfinished=head, on_the_site=False)
            judging = Judging(branch, comparer, record.watch, head)
            page = comparer.view(judging.main, head).spec.path
            if Report.at(page).trial:
                record.keep_private()
            record.update(judging.run(), comparison=page, gate=gate)
            for each in filter(_lacks_a_cause, record.watch.open):
                record.put(each, cause=_cause_of(each, comparer, record))
            record.update(unfinished=None, done_at=record.watch.started)
    _remove_old_job_files()


def _lacks_a_cause(regression: Regression) -> bool:
    return bool(regression.changes[0].ratio) and not regression.cause


def _cause_of(regression: Regression, comparer: Comparer, record: WatchRecord) -> Cause:
    row = regression.changes[0].row
    console.say(one_line(f"Explaining {row.case}"))
    good, bad = (each.release or str(each.commit) for each in (regression.good, regression.bad))
    with suppress(UserError):  # A force-push has taken its commit away.
        for view in comparer.view(good, bad, [row], record.watch.done, "explain").explanations:
            if drawn := view.found.flame_graph:
                write_atomically(record.stored.file_of(regression, ".svg"), drawn)
            rows = view.table(_MOST_FUNCTIONS).rows if view.accounts_for_it else ()
            functions = tuple((name.text, size.text, line.text) for name, size, line, *_ in rows)
            return Cause(functions=functions, sentences=tuple(map(public_text, view.sentences)))
    return Cause(sentences=("There is no profile",))


def _forget(record: WatchRecord) -> None:
    record.remove()
    private = bool(record.stored.report.hidden_folder)
    try:
        summaries.write_status(None, private=private)
    except UserError:  # The status page showed only this watch.
        summaries.place_of(private=private).unlink(missing_ok=True)


def _write_site(record: WatchRecord) -> Path:
    if not (record.watch.on_the_site and _SITE.exists()):
        with locks.hold_host():
            build.build(_SITE, watch=record.stored)
        record.update(on_the_site=True)
    return SITE


def _write_status(record: WatchRecord) -> Path:
    if record.watch.on_the_site:
        build.refresh_status(_SITE, record.stored)
    return summaries.write_status(None, private=bool(record.stored.report.hidden_folder))


def _announce(record: WatchRecord) -> list[Path]:
    """Returns the pages of the new regressions. A slowdown is announced once it has a cause."""
    ready = (each for each in record.watch.open if not _lacks_a_cause(each))
    new = [RegressionView(record.stored, each) for each in ready if not each.announced]
    for view in new:
        console.say(one_line(f"New: {view.title}"), "bold red")
        record.put(view.found, announced=True)
    return [view.page for view in new]


def _remove_old_job_files() -> None:
    """Each comparison leaves a megabyte of them."""
    rules = ("compare", "aggregate_pairs", "render_comparison", "explain", "render_explanation")
    with locks.hold_folder():
        folders = [path for rule in rules for path in (WORK / rule).glob("**/") if is_ours(path)]
        for folder in folders:
            if folder.exists() and time.time() - folder.stat().st_mtime > _JOB_FILES_KEPT_S:
                shutil.rmtree(folder)
