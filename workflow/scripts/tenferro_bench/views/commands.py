"""The commands that measure a row again, ready to paste into a shell."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import crate
from ..model.comparison import RowName
from ..model.places import BUNDLED
from ..model.public import LOCAL
from ..model.run import Source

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
    profile: str
    features: tuple[str, ...] = ()
    slurm: bool = False

    def to_run(self, source: Source | None, backends: Sequence[str]) -> dict[str, str]:
        chosen = f" --tenferro {_typed(source)}" if source else ""
        return {
            "reproduce": f"{program()} run {self._suite}{chosen} {self._options(backends)} --fresh"
        }

    def between(self, old: Source, new: Source | None) -> dict[str, str]:
        """With no `new`, against the reader's checkout."""
        sides = f"{_typed(old)} {_typed(new) if new else checkout(old)}"
        found = {"compare": self._command("compare", sides)}
        if self.slurm:
            return found
        if not (old.edits or (new and new.edits)):
            last = _in_git(new) if new else f"{checkout(old)}@HEAD"
            found["bisect"] = self._command("bisect", f"{_in_git(old)} {last}")
        return found | {"explain": self._command("explain", sides)}

    def between_backends(self, old: str, new: str) -> dict[str, str]:
        options = self._options([])
        return {"compare": f"{program()} compare {old} {new} --suite {self._suite} {options}"}

    def _command(self, name: str, sides: str) -> str:
        flag = "--bench" if self.row.threads is None else "--suite"
        return (
            f"{program()} {name} {sides} {flag} {self._suite} {self._options([self.row.backend])}"
        )

    @property
    def _suite(self) -> str:
        group, _, name = self.row.suite.partition("/")
        return shlex.quote(f"{name}.yaml" if group == "file" else self.row.suite)

    def _options(self, backends: Sequence[str]) -> str:
        row, words = self.row, [f"--cases={self.row.case}"]
        if row.threads is not None:
            words += ["--backends", ",".join(backends)] if backends else []
            words += ["--threads", str(row.threads)]
        words += ["--target", self.profile]
        # A backend for a card adds `cuda` itself.
        if features := [each for each in self.features if each != "cuda"]:
            words += ["--features", ",".join(features)]
        return shlex.join([*words, "--slurm"] if self.slurm else words)


def _typed(source: Source) -> str:
    return shlex.quote(source.release) if source.release else _in_git(source)


def _in_git(source: Source) -> str:
    if source.release:
        return f"{checkout(source)}@{shlex.quote(f'v{source.release}')}"
    place = checkout(source) if source.origin == LOCAL else shlex.quote(source.origin)
    return f"{place}@{shlex.quote(str(source.commit)[:12])}"
