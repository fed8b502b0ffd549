"""`bisect`"""

import math
from dataclasses import replace
from typing import Annotated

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
from ..model.base import ExitStatus, UserError
from ..model.reports import Report
from ..model.text import change_within, counted, one_line
from ..pages.reports.terminal import announce
from ..selection.backends import resolve_once
from ..selection.sides import side_of, source_of_benches
from ..sources import history, sources
from .search import Change, blame_around_reverts, left_over

_UNSURE = "Any of these may be the first: all but the last could not be built or judged."


class Bisect(Output, Benches, Measuring, Command):
    """Find the commits that changed a case's speed, by default at one thread. It resumes.

    Name the case with --cases or --issue. Of several, it follows the one that changed most.
    """

    good: Annotated[str, Argument(help="PATH@REV, GIT_URL@REV, or a revision of --repo.")]
    bad: Annotated[Text, Argument(help="A later commit. Or give both as GOOD..BAD.")] = None
    suites: Suites = None
    explain: Causes = False
    threshold: Threshold = None
    budget_s: Budget = None

    def execute(self) -> Answer:
        from .comparer import Comparer  # SciPy would slow every other command.

        settings = Settings(self, self.suites or [ANY], threads="1")
        settings.require_a_case()
        (good_place, older), (bad_place, newer) = (
            _commit(each, settings) for each in settings.sides(self.good, self.bad)
        )
        subjects = history.commits_between(older, newer)
        good, *_, bad = commits = [str(older.source.commit), *subjects]
        explaining = settings.config.explain
        settings.update(explain=False)  # Only a culprit needs a cause.

        def typed(commit: str) -> str:
            return f"{good_place if commit == good else bad_place}@{commit}"

        if settings.dry:
            planned = settings.make(settings.pair_up("compare", typed(good), typed(bad)))
            steps = counted(math.ceil(math.log2(len(commits))), "more comparison")
            among = counted(len(subjects), "commit")
            console.say(f"About {steps} would follow for each culprit, among {among}.")
            return planned
        comparer = Comparer(settings, typed)
        ends = comparer.view(good, bad)
        if not (changes := ends.conclusion.of("slower") or ends.conclusion.of("faster")):
            console.error(f"the two ends show no confirmed change to follow; see {ends.spec.path}")
            return Answer.of(ExitStatus.NEGATIVE, Report.at(ends.spec.path))
        found, name = changes[0], changes[0].entry.describe()
        rows = [found.entry.name] if len(ends.conclusion.findings) > 1 else []
        whole, step = (
            comparer.changes(good, bad)[found.entry.name],
            comparer.step_of(found.entry.name, rows, bad),
        )
        culprits = blame_around_reverts(
            {good: ""} | subjects, lambda *pair: whole if pair == (good, bad) else step(*pair)
        )
        culprits.sort(key=lambda each: each.change.ratio or 1, reverse=found.verdict == "slower")

        lines, reports = list[str](), []
        if explaining:
            settings.update(explain=True, fresh=False, fresh_backends=())
            comparer = Comparer(settings, typed)
        for before, suspects, own in culprits:
            view = comparer.view(before, suspects[-1], rows, bad)
            reports.append(Report.at(view.spec.path))
            if explaining:
                announce(reports[-1:], whole=True)
            lines.append(f"{name} became {own.verdict}, {_size(own)} in time, with:")
            lines += (f"  {commit} {subjects[commit]}" for commit in suspects)
            if len(suspects) > 1:
                lines.append(_UNSURE)
            elif moved := _moved_crates(newer, suspects[0]):
                lines.append(f"That commit changed only the lock file: {moved}")
        if rest := left_over(whole, culprits) if culprits else whole:
            lines.append(f"Of {_size(whole)} in all, no single commit accounts for {_size(rest)}.")
            if whole.bench_changed:
                lines.append("Each end ran its own bench, so that may be a change of the bench.")
        elif len(culprits) > 1:
            lines.append(f"Together they account for the whole change, {_size(whole)}.")
        if culprits and not explaining and all(side.run.build for side in found.entry.sides):
            next_steps.to_explain(
                found, [typed(culprits[0].before), typed(culprits[0].commits[-1])], self
            )
        is_sure = culprits and all(len(each.commits) == 1 for each in culprits)
        answer = Answer.of(
            ExitStatus.OK if is_sure else ExitStatus.NEGATIVE,
            *reports or [Report.at(ends.spec.path)],
        )
        blamed = [commit for each in culprits for commit in each.commits]
        return replace(answer, lines=list(map(one_line, lines)), commits=blamed)


def _size(change: Change) -> str:
    return change_within(change.ratio or 1, change.interval)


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
