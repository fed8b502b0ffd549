"""The commands to type after a comparison, ready to paste."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .. import console
from ..model.places import BUNDLED, as_typed
from ..model.reports import Report
from ..provision.git import public
from ..report.terminal import view_of
from ..views.text import shell_line
from . import options
from .options import Flags

if TYPE_CHECKING:
    from ..analysis.findings import Finding

_CARRIED_OVER = (
    "tenferro",
    "config_files",
    "target",
    "features",
    "no_default_features",
    "instances",
    "patterns",
    "reduced",
    "device",
    "coverage",
    "slurm",
)


def after_comparison(
    report: Report, sides: Sequence[str], suites: Sequence[str], flags: Flags
) -> None:
    view = view_of(report)
    slower = [each for each in view.conclusion.of("slower") if not each.is_accepted]
    built = [each for each in slower if all(side.run.build for side in each.entry.sides)]
    if not built:
        _say("Next, the short form for a pull request", ["cat", str(report.file(".comment.md"))])
        return
    sources = [side.run.build.source for side in built[0].entry.sides if side.run.build]
    words = _for_one_row(built[0], sides, suites, flags)
    depths = [source.depth for source in sources if source.depth and not source.edits]
    if len(depths) == 2 and depths[1] > depths[0] + 1:
        _say("To find the commit", [program(), "bisect", *words])
    _say("Next, find the function", [program(), "explain", *words])


def after_bisection(
    found: "Finding", sides: Sequence[str], suites: Sequence[str], flags: Flags
) -> None:
    words = _for_one_row(found, sides, suites, flags)
    _say("Next, find the function", [program(), "explain", *words])


def _for_one_row(
    finding: "Finding", sides: Sequence[str], suites: Sequence[str], flags: Flags
) -> list[str]:
    """The arguments that choose this row, under the flags that were typed."""
    question, words = finding.entry.question, list(map(public, sides))
    for name, given in options.given({name: flags.get(name) for name in _CARRIED_OVER}).items():
        for value in given if isinstance(given, list) else [given]:
            flag = "repo" if name == "tenferro" else name
            words += [options.spelt(flag)] if value is True else _flag(flag, public(str(value)))
    if finding.entry.row.bench:
        return [*words, *_flag("bench", question.suite), *_flag("cases", question.case.id)]
    # A suite that was given as a file cannot be asked for by its name.
    typed = suites if question.suite.startswith("file/") else []
    for suite in typed or [question.suite]:
        words += _flag("suite", suite)
    words += _flag("cases", question.case.id)
    if names := set(question.backends) - set(sides):
        words += _flag("backends", ",".join(sorted(names)))
    return [*words, *_flag("threads", str(question.threads))]


def program() -> str:
    """As the user started it."""
    script = Path(sys.argv[0])
    if script.name == "tenferro-bench":
        return script.name if shutil.which(script.name) == str(script) else str(script)
    if not (script := BUNDLED / "bench").exists():
        return "tenferro-bench"
    here = as_typed(".").resolve()
    return f"./{script.relative_to(here)}" if script.is_relative_to(here) else str(script)


def _flag(name: str, value: str) -> list[str]:
    flag = options.spelt(name)
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _say(purpose: str, words: Sequence[str]) -> None:
    console.say(f"{purpose}:", "bold")
    console.say(f"  {shell_line(words)}")
