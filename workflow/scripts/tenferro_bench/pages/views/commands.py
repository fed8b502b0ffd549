"""The commands that measure a row again, ready to paste into a shell."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ...model import crate
from ...model.comparison import RowName
from ...model.places import BUNDLED
from ...model.public import LOCAL
from ...model.run import Build, Source
from ...model.watch import Watch

_SPECIAL, _ESCAPED = r'["$`\\}]', r"\\\g<0>"


def program() -> str:
    """A page names no folder of this machine, so outside the checkout it is the installed one."""
    return "./bench" if Path.cwd() == BUNDLED else "tenferro-bench"


def checkout(source: Source) -> str:
    """A run does not keep the place of a checkout, so the reader's shell supplies it."""
    if source.name in (None, "tenferro-rs"):
        return '"${TENFERRO_RS:-../tenferro-rs}"'
    if (top := crate.top()) and top.name == source.name:
        return '"$(git rev-parse --show-toplevel)"'
    return f'"${{REPO:-../{re.sub(_SPECIAL, _ESCAPED, str(source.name))}}}"'


@dataclass(frozen=True)
class Commands:
    row: RowName
    flags: Sequence[str]
    """The words, besides those that choose the row, under which it was measured."""
    suites: Sequence[str] = ()
    """As they were typed, if they are known."""
    program: str = field(default_factory=program)
    quoted: Callable[[Iterable[str]], str] = shlex.join

    @classmethod
    def of(
        cls, row: RowName, profile: str, built: Build | Watch | None, *, slurm: bool = False
    ) -> Self:
        """For a page, which knows only what the run recorded."""
        # A backend for a card adds `cuda` itself.
        named = ",".join(each for each in (built.features if built else ()) if each != "cuda")
        flags = [*flag("target", profile), *flag("features", named), *flag("slurm", slurm)]
        return cls(
            row, [*flags, *flag("no-default-features", built and not built.default_features)]
        )

    def line(self, name: str, sides: str, backends: Sequence[str]) -> str:
        """`sides` is quoted already."""
        row, words = self.row, list(self.flags)
        if row.threads is None:
            words += [*flag("bench", row.suite), *flag("cases", row.case)]
        else:
            # A suite that was given as a file cannot be asked for by its name.
            group, _, stem = row.suite.partition("/")
            for suite in (self.suites or [f"{stem}.yaml"]) if group == "file" else [row.suite]:
                words += [suite] if name == "run" else flag("suite", suite)
            words += [*flag("cases", row.case), *flag("backends", ",".join(backends))]
            words += flag("threads", row.threads)
        return " ".join(filter(None, [self.program, name, sides, self.quoted(words)]))

    def to_run(
        self, source: Source | None, backends: Sequence[str], cases: Iterable[str] = ()
    ) -> dict[str, str]:
        """`cases` are measured beside the row's own."""
        more = (word for case in cases if case != self.row.case for word in flag("cases", case))
        chosen = f"--tenferro {_typed(source)}" if source else ""
        words = [self.line("run", "", backends), self.quoted(more), chosen, "--fresh"]
        return {"reproduce": " ".join(filter(None, words))}

    def to_explain(self, source: Source, backends: Sequence[str]) -> str:
        """One backend, or the difference between two."""
        return f"{self.line('explain', self.quoted(backends), [])} --tenferro {_typed(source)}"

    def between(self, old: Source, new: Source | None) -> dict[str, str]:
        """With no `new`, against the reader's checkout."""
        sides = {"compare": f"{_typed(old)} {_typed(new) if new else checkout(old)}"}
        if "--slurm" not in self.flags:
            if not (old.edits or (new and new.edits)):
                last = _in_git(new) if new else f"{checkout(old)}@HEAD"
                sides["bisect"] = f"{_in_git(old)} {last}"
            sides["explain"] = sides["compare"]
        return {name: self.line(name, own, [self.row.backend]) for name, own in sides.items()}


def flag(name: str, value: object) -> list[str]:
    """Its words, which are none without a value."""
    if not value or value is True:
        return [f"--{name}"] if value else []
    return [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]


def _typed(source: Source) -> str:
    return shlex.quote(source.release) if source.release else _in_git(source)


def _in_git(source: Source) -> str:
    if source.release:
        return f"{checkout(source)}@{shlex.quote(f'v{source.release}')}"
    place = checkout(source) if source.origin == LOCAL else shlex.quote(source.origin)
    return f"{place}@{shlex.quote(str(source.commit)[:12])}"
