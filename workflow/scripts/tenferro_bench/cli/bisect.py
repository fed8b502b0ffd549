"""`bisect`: a loop of comparisons. Each is stored, which is how it resumes."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from .. import console
from ..analysis.bisection import narrow
from ..catalog.config import Config, load_config
from ..jobs.announce import announce
from ..jobs.backends import resolve_once
from ..jobs.pairing import pair_up
from ..jobs.sides import side_of
from ..model.base import ExitStatus, Negative, Stop, UserError
from ..provision import sources
from ..report.text import change, one_line
from ..store.comparisons import comparison_of
from ..store.manifests import SUFFIX, read_comparison_manifest
from . import options
from .repeats import LIST
from .settings import Settings

if TYPE_CHECKING:
    from ..analysis.findings import Conclusion, Finding


def bisect(
    good: Annotated[str, Argument(help="PATH@REV, GIT_URL@REV, or a revision of --tenferro.")],
    bad: Annotated[str, Argument(help="A later commit, in which the case has changed.")],
    suites: Annotated[list[str], Option("--suite", metavar="SUITE", help="That has the case.")],
    cases: Annotated[
        str, Option(metavar=LIST, help="The case. Of several, the most changed is followed.")
    ],
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = "1",
    backends: options.Backends = None,
    instances: options.Instances = None,
    config_files: options.ConfigFiles = None,
) -> None:
    """Find the commit that changed a case's speed. Run it again to resume."""
    config = load_config(config_files or [], options.given(tenferro=tenferro))
    (start, older), (place, newer) = _commit(good, config), _commit(bad, config)
    subjects = sources.history(older, newer)
    names = options.split(suites)
    reports: dict[str, Path] = {}

    def against_good(commit: str) -> "Conclusion":
        if commit not in reports:
            console.say(f"Trying {commit[:12]} {one_line(subjects[commit])}")
            sides = f"{start}@{older.source.commit}", f"{place}@{commit}"
            settings = Settings(
                config_files,
                names,
                target=target,
                baseline=sides[0],
                candidate=sides[1],
                features=features,
                threads=threads,
                backends=backends,
                cases=cases,
                coverage=None,
                instances=instances,
            )
            report = pair_up(settings.requests, "compare", settings.target, sides, names).path()
            if (settings.make([report]) or announce([report])) is ExitStatus.UNFINISHED:
                raise Stop(f"this host could not measure {commit[:12]}; see {report}")
            reports[commit] = report
        return _conclusion(reports[commit])

    commits = list(subjects)
    ends = against_good(commits[-1])
    if not (changes := ends.of("slower") or ends.of("faster")):
        raise Negative(
            f"the two ends show no confirmed change to follow; see {reports[commits[-1]]}"
        )
    follow = _follower(changes[0], against_good)
    suspects = narrow(commits, lambda commit: _has_changed(follow(commit), changes[0]))

    found = follow(suspects[-1])
    question = found.entry.question
    row = f"{question.case.id} ({question.backends[1]}, t{question.threads})"
    print(one_line(f"{row} became {found.verdict}, {change(found.ratio)} in time, with:"))
    for commit in suspects:
        print(f"  {commit} {one_line(subjects[commit])}")
    if len(suspects) > 1:
        print("Any of these may be the first: all but the last could not be built or judged.")
    print(reports[suspects[-1]])
    raise Exit(int(len(suspects) > 1))


def _commit(text: str, config: Config) -> tuple[str, sources.Resolved]:
    """The repository, as it was typed, and the commit."""
    source = side_of(text, config).source
    if source is None or resolve_once(source).source.release:
        raise UserError(f"bisect needs commits, and {text} is none; give PATH@REV or GIT_URL@REV")
    if resolve_once(source).source.edits:
        raise UserError(f"{text} has uncommitted edits; commit them, or give {text}@HEAD")
    return sources.parse(source)[1], resolve_once(source)


def _conclusion(report: Path) -> "Conclusion":
    from ..analysis.findings import conclude  # SciPy would slow every other command.

    return conclude(comparison_of(read_comparison_manifest(report.with_suffix(SUFFIX))))


def _follower(
    sought: "Finding", judge: Callable[[str], "Conclusion"]
) -> Callable[[str], "Finding"]:
    def same_row(finding: "Finding") -> bool:
        ours, theirs = finding.entry.question, sought.entry.question
        return ours == theirs.model_copy(update={"asked": ours.asked})

    return lambda commit: next(filter(same_row, judge(commit).findings))


def _has_changed(found: "Finding", sought: "Finding") -> bool | None:
    """Whether a commit has most of the change. None if that cannot be said."""
    if found.judgement is None:
        return None
    whole = math.log(sought.ratio)
    if math.log(found.ratio) / whole > 0.5:
        return True if found.verdict == sought.verdict else None
    ruled_out = all(math.log(end) / whole < 1 for end in found.judgement.interval)
    return False if ruled_out else None
