"""The operations that have a reference. operations.yaml lists them, so planning needs no NumPy."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from ..model.code import code_fingerprints
from ..model.fingerprint import fingerprint
from ..model.places import PACKAGE
from ..model.task import Workload
from .shapes import misfit

_REFERENCE = PACKAGE / "reference"
_RELATIVE_IMPORT = re.compile(r"from \.+([\w.]* import (?:\([^)]*|.*))")


@dataclass(frozen=True)
class Operation:
    family: str
    reference: str
    """The fingerprint of all the code that makes its inputs and checks its outputs."""
    inputs: int | None = None
    params: Sequence[str] = ()
    known: Sequence[str] = ()
    """Its `params`, and the optional ones."""

    def misuse(self, workload: Workload) -> str | None:
        if self.inputs not in (None, len(workload.inputs)):
            return f"{workload.op} takes {self.inputs} inputs, not {len(workload.inputs)}"
        known = set(self.known)
        if not set(self.params) <= workload.params.keys() <= known:
            return f"{workload.op} takes these params: {', '.join(sorted(known)) or 'none'}"
        return misfit(workload, self.family)


def families() -> set[str]:
    return {operation.family for operation in operations().values()}


def family_files(names: Iterable[str], folder: str) -> set[str]:
    """Those of a worker's files that hold one family. Any other there may serve them all."""
    known = {f"{folder}/{family}" for family in families()}
    return {name for name in names if str(PurePosixPath(name).with_suffix("")) in known}


@cache
def operations() -> dict[str, Operation]:
    """Each public function of reference/families/. Importing those would need NumPy."""
    shared = code_fingerprints(_REFERENCE)
    paths = {path.stem: path for path in sorted(_REFERENCE.glob("families/[!_]*.py"))}
    own = {family: shared.pop(f"families/{family}.py") for family in paths}
    found: dict[str, Operation] = {}
    for family, path in paths.items():
        reference = fingerprint(shared, {name: own[name] for name in _with_imports(family, own)})
        for each in ast.parse(path.read_bytes()).body:
            if isinstance(each, ast.FunctionDef) and not each.name.startswith("_"):
                given = each.args
                defaults = {
                    a.arg: d for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True)
                }
                params = [name for name, default in defaults.items() if default is None]
                inputs = None if given.vararg else len(given.args)
                found[each.name] = Operation(family, reference, inputs, params, list(defaults))
    return found


def _with_imports(family: str, others: Iterable[str]) -> set[str]:
    """The family, and those of the others that it imports, directly or not."""
    text = (_REFERENCE / f"families/{family}.py").read_text(encoding="utf-8")
    rest = set(others) - {family}
    imported = rest.intersection(re.findall(r"\w+", " ".join(_RELATIVE_IMPORT.findall(text))))
    return {family}.union(*(_with_imports(name, rest) for name in imported))
