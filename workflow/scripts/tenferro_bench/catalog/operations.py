"""The operations that have a reference. operations.yaml lists them, so planning needs no NumPy."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

import yaml

from ..model.code import code_fingerprints
from ..model.fingerprint import fingerprint
from ..model.places import PACKAGE
from ..model.task import Workload
from .shapes import misfit

_REFERENCE = PACKAGE / "reference"
_TABLE = PACKAGE / "catalog/operations.yaml"
_RELATIVE_IMPORT = re.compile(r"from \.+([\w.]* import (?:\([^)]*|.*))")


@dataclass(frozen=True)
class Operation:
    family: str
    reference: str
    """The fingerprint of all the code that makes its inputs and checks its outputs."""
    inputs: int | None = None
    params: Sequence[str] = ()
    optional: Sequence[str] = ()

    def misuse(self, workload: Workload) -> str | None:
        if self.inputs not in (None, len(workload.inputs)):
            return f"{workload.op} takes {self.inputs} inputs, not {len(workload.inputs)}"
        known = {*self.params, *self.optional}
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
    table = yaml.load(_TABLE.read_bytes(), yaml.CSafeLoader)
    shared = code_fingerprints(_REFERENCE)
    own = {family: shared.pop(f"families/{family}.py") for family in table}
    found: dict[str, Operation] = {}
    for family, signatures in table.items():
        reference = fingerprint(shared, {name: own[name] for name in _with_imports(family, own)})
        found |= {name: Operation(family, reference, **each) for name, each in signatures.items()}
    return found


def _with_imports(family: str, others: Iterable[str]) -> set[str]:
    """The family, and those of the others that it imports, directly or not."""
    text = (_REFERENCE / f"families/{family}.py").read_text(encoding="utf-8")
    rest = set(others) - {family}
    imported = rest.intersection(re.findall(r"\w+", " ".join(_RELATIVE_IMPORT.findall(text))))
    return {family}.union(*(_with_imports(name, rest) for name in imported))
