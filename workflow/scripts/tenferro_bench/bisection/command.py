"""`bisect`: a loop of comparisons. Each is stored, which is how it resumes."""

import math
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from .. import console
from ..build.builds import moved_crates, versions_in
from ..commands import next_steps
from ..commands.answer import Answer
from ..commands.flags import (
    Benches,
    Budget,
    Causes,
    Command,
    Measuring,
    Output,
    Suites,
    Text,
    Threshold,
)
from ..commands.settings import ANY, Settings
from ..model.base import ExitStatus, Stop, UserError
from ..model.reports import Report
from ..model.text import change, change_within, counted, one_line
from ..pages.reports.terminal import view_of
from ..selection.backends import resolve_once
from ..selection.sides import side_of, source_of_benches
from ..sources import history, sources
from .search import same_row, suspects_of

if TYPE_CHECKING:
    from ..analysis.findings import Finding

_UNSURE = "Any of these may be the first: all but the last could not be built or judged."


class Bisect(Output, Benches, Measuring, Command):
    """Find the commit that changed a case's speed, by default at one thread. It resumes.

    Name the case with --cases or --issue. Of several, it follows the one that changed most.
    """

    good: Annotated[str, Argument(help="PATH@REV, GIT_URL@REV, or a revision of --repo.")]
    bad: Annotated[Text, Argument(help="A later commit. Or give both as GOOD..BAD.")] = None
    suites: Suites = None
    explain: Causes = False
    threshold: Threshold = None
    budget_s: Budget = None

    def execute(self) -> Answer:
        settings = Settings(self, self.suites or [ANY], threads="1")
        settings.require_a_case()
        good, bad = settings.sides(self.good, self.bad)
        good_repository, older = _commit(good, settings)
        bad_repository, newer = _commit(bad, settings)
        subjects = history.commits_between(older, newer)
        commits = list(subjects)
        reports: dict[str, Report] = {}
        explaining = settings.config.explain
        settings.update(explain=False)  # Only the last step needs a cause.

        def sides(commit: str) -> tuple[str, str]:
            return f"{good_repository}@{older.source.commit}", f"{bad_repository}@{commit}"

        def compare(commit: str) -> Report:
            if commit not in reports:
                console.say(f"Trying {commit[:12]} {one_line(subjects[commit])}")
                settings.make(asked := settings.pair_up("compare", *sides(commit)), briefly=True)
                report = reports[commit] = asked.report
                if not settings.dry and view_of(report).conclusion.could_not_run:
                    raise Stop(f"this host could not measure {commit[:12]}; see {report.page}")
            return reports[commit]

        ends = compare(commits[-1])
        if settings.dry:
            steps = counted(math.ceil(math.log2(len(commits))), "more comparison")
            console.say(f"About {steps} would follow, among {counted(len(commits), 'commit')}.")
            return Answer()
        whole = view_of(ends).conclusion
        if not (changes := whole.of("slower") or whole.of("faster")):
            console.error(f"the two ends show no confirmed change to follow; see {ends.page}")
            return Answer.of(ExitStatus.NEGATIVE, ends)

        def judge(commit: str) -> list["Finding"]:
            return view_of(compare(commit)).conclusion.findings

        suspects = suspects_of(changes[0], commits, judge)
        found = same_row(judge(suspects[-1]), changes[0])
        assert found and found.judgement
        if explaining:
            settings.update(explain=True, fresh=False, fresh_backends=())
            settings.make(settings.pair_up("compare", *sides(suspects[-1])))
        row = found.entry.describe()
        lines = [one_line(f"{row} became {found.verdict}, {change(found.ratio)} in time, with:")]
        lines += (f"  {commit} {one_line(subjects[commit])}" for commit in suspects)
        if len(suspects) > 1:
            lines.append(_UNSURE)
        if not explaining and all(side.run.build for side in found.entry.sides):
            next_steps.to_explain(found, sides(suspects[-1]), self)
        size = change_within(found.ratio, found.judgement.interval)
        which = (
            "with" if len(suspects) == 1 else f"with one of {len(suspects)} commits, at the latest"
        )
        commit = f"{suspects[-1][:12]} {subjects[suspects[-1]]}"
        console.say(one_line(f"{row} became {found.verdict} by {size} {which} {commit}"), "bold")
        if len(suspects) == 1 and (moved := _moved_crates(newer, suspects[0])):
            console.say(one_line(f"That commit changed only the lock file: {moved}"))
        status, last = (
            ExitStatus.NEGATIVE if len(suspects) > 1 else ExitStatus.OK,
            reports[suspects[-1]],
        )
        return Answer(status, [last.page], [last], lines, suspects)


def _commit(text: str, settings: Settings) -> tuple[str, sources.Resolved]:
    """The repository, as it was typed, and the commit."""
    config = settings.config
    source = (
        source_of_benches(text, config) if settings.of_benches else side_of(text, config).source
    )
    if source is None or resolve_once(source).source.release:
        raise UserError(f"bisect needs commits, and {text} is none; give PATH@REV or GIT_URL@REV")
    if resolve_once(source).source.edits:
        raise UserError(f"{text} has uncommitted edits; commit them, or give {text}@HEAD")
    return sources.parse(source)[1], resolve_once(source)


def _moved_crates(newer: sources.Resolved, commit: str) -> str:
    if not (locks := history.changed_lock(newer, commit)):
        return ""
    moved = moved_crates(*map(versions_in, locks)).items()
    return "; ".join(f"{name} {old or 'none'} → {new or 'none'}" for name, (old, new) in moved)
