"""The commands as functions. docs/python.md is the guide.

Each call runs in a process of its own. So it leaves the caller's folder, environment and signals
alone, and sees every file and branch as it is now.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .bisection.command import Bisect
from .catalog.spelling import suggest
from .commands.compare import Compare, Explain
from .commands.flags import Command, spelt
from .commands.gaps import Gaps
from .commands.results import carry_out
from .commands.run import Run
from .host import children
from .model import crate, startup
from .model.base import ExitStatus, Stop, UserError
from .watching.command import Watch

if TYPE_CHECKING:
    import pandas as pd

Error = Stop

_ALSO_SPELT = {"--repo": "tenferro", "--suite": "suites"}


@dataclass(frozen=True)
class Result:
    status: int
    """The command's exit status."""
    paths: tuple[Path, ...]
    """Those that the command prints."""
    table: "pd.DataFrame" = field(repr=False)
    """The rows of its CSV. A dry run has none."""
    commits: tuple[str, ...]
    """Those that `bisect` blames."""

    @property
    def report(self) -> Path | None:
        return self.paths[0] if self.paths else None


def run(*suites: str | Path, **flags: object) -> Result:
    """Measures what is not stored yet, and writes the reports."""
    return _call(Run, flags, suites=suites or None)


def compare(baseline: str | Path, candidate: str | Path | None = None, **flags: object) -> Result:
    """Says which cases the candidate made slower or faster. The status is 1 on a regression."""
    return _call(Compare, flags, baseline=baseline, candidate=candidate)


def bisect(good: str | Path, bad: str | Path | None = None, **flags: object) -> Result:
    """Finds the commit that changed a case's speed."""
    return _call(Bisect, flags, good=good, bad=bad)


def explain(baseline: str | Path, candidate: str | Path | None = None, **flags: object) -> Result:
    """Shows which functions made a case slower or faster, or where one backend's time goes."""
    return _call(Explain, flags, baseline=baseline, candidate=candidate)


def gaps(**flags: object) -> Result:
    """Lists what to optimise next, and confirms the top of each list."""
    return _call(Gaps, flags)


def watch(**flags: object) -> Result:
    """Judges a branch's new commits. The status is 1 if it found a new regression."""
    return _call(Watch, flags)


def load(table: str = "measurements") -> "pd.DataFrame":
    """The current folder's `published` rows, or its `measurements`, `samples` or `comparisons`."""
    from .pages import tables

    with crate.entered(create=False):
        return tables.load(table)


def _call(kind: type[Command], flags: Mapping[str, object], **arguments: object) -> Result:
    names = {spelt(each.name): each.name for each in fields(cast(Any, kind))} | _ALSO_SPELT
    given = {name: own for name, own in arguments.items() if own is not None}
    for keyword, own in flags.items():
        if not (name := names.get(spelt(keyword))):
            hint = suggest(keyword, [each[2:].replace("-", "_") for each in names])
            raise UserError(f"{kind.__name__.lower()} has no flag {keyword!r}{hint}")
        if name in given:
            raise UserError(f"{keyword} was given twice, under two of its names")
        given[name] = own
    command = kind(**{name: _as_parsed(name, own) for name, own in given.items()})
    with tempfile.TemporaryDirectory() as folder:
        (message := Path(folder, "message")).write_bytes(pickle.dumps(command))
        with subprocess.Popen([sys.executable, "-P", "-m", __name__, message]) as child:
            try:
                child.wait()
            finally:  # After an interruption, it must remove its drafts and end its jobs.
                child.terminate()
                child.wait()
        if child.returncode:
            raise Stop(f"the command ended with status {child.returncode}, and gave no result")
        if isinstance(answer := pickle.loads(message.read_bytes()), Result):
            return answer
        raise answer


def _as_parsed(name: str, value: Any) -> Any:
    """A path may stand for a text, and one value for a list."""
    if name in ("suites", "config_files") and value is not None:
        return list(map(str, [value] if isinstance(value, str | Path) else value))
    if name == "csv":
        return value and Path(value)
    return str(value) if isinstance(value, Path) else value


def _answer(command: Command) -> Result:
    from . import api  # A result must be of the caller's class, and this module is __main__.
    from .pages.tables import rows_of

    with crate.entered(create=True):
        answer = carry_out(command)
        paths = tuple(path.absolute() for path in answer.paths)
        return api.Result(int(answer.status), paths, rows_of(answer.sheets), (*answer.commits,))


def _serve(message: Path) -> None:
    startup.prepare()
    children.attend_to_signals()
    children.end_with_the_parent()
    answer: Result | Stop
    try:
        answer = _answer(pickle.loads(message.read_bytes()))
    except (Stop, OSError) as error:
        answer = error if isinstance(error, Stop) else Stop(str(error))
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)
    message.write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
