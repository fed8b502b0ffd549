"""The commands to type after a comparison, ready to paste."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .. import console
from ..model.places import BUNDLED, as_typed
from ..model.reports import Report
from ..model.text import shell_line
from ..pages.reports.terminal import view_of
from ..pages.views.commands import Commands, flag
from ..sources.git import public
from .flags import Flags, spelt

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


def after_comparison(report: Report, sides: Sequence[str], flags: Flags) -> None:
    slower = [each for each in view_of(report).conclusion.of("slower") if not each.is_accepted]
    built = [each for each in slower if all(side.run.build for side in each.entry.sides)]
    if not built:
        comment = str(report.file(".comment.md"))
        _say("Next, the short form for a pull request", shell_line(["cat", comment]))
        return
    sources = [side.run.build.source for side in built[0].entry.sides if side.run.build]
    depths = [source.depth for source in sources if source.depth and not source.edits]
    if len(depths) == 2 and depths[1] > depths[0] + 1:
        _say("To find the commit", _line("bisect", built[0], sides, flags))
    to_explain(built[0], sides, flags)


def to_explain(found: "Finding", sides: Sequence[str], flags: Flags) -> None:
    _say("Next, find the function", _line("explain", found, sides, flags))


def _line(name: str, finding: "Finding", sides: Sequence[str], flags: Flags) -> str:
    """The command for this row alone, under the flags that were typed."""
    given, words = flags.given(), list[str]()
    for key in filter(given.get, _CARRIED_OVER):
        for each in given[key] if isinstance(given[key], list | tuple) else [given[key]]:
            spelling = "repo" if key == "tenferro" else spelt(key).removeprefix("--")
            words += map(public, flag(spelling, each))
    commands = Commands(
        finding.entry.name, words, given.get("suites", ()), shell_line([_program()]), shell_line
    )
    backends = sorted(set(finding.entry.question.backends) - set(sides))
    return commands.line(name, shell_line(map(public, sides)), backends)


def _program() -> str:
    """As the user started it."""
    script = Path(sys.argv[0])
    if script.name == "tenferro-bench":
        return script.name if shutil.which(script.name) == str(script) else str(script)
    if not (script := BUNDLED / "bench").exists():
        return "tenferro-bench"
    here = as_typed(".").resolve()
    return f"./{script.relative_to(here)}" if script.is_relative_to(here) else str(script)


def _say(purpose: str, line: str) -> None:
    console.say(f"{purpose}:", "bold")
    console.say(f"  {line}")
