"""The operations that have a reference.

The references are read as text, because importing NumPy would slow every dry run.
"""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from ..model.code import code_fingerprints
from ..model.fingerprint import fingerprint
from ..model.places import PACKAGE
from ..model.task import Workload

_REFERENCE = PACKAGE / "reference"


@dataclass(frozen=True)
class Operation:
    family: str
    reference: str
    inputs: int | None
    params: frozenset[str]
    optional: frozenset[str]

    def misuse(self, workload: Workload) -> str | None:
        if self.inputs not in (None, len(workload.inputs)):
            return f"{workload.op} takes {self.inputs} inputs, not {len(workload.inputs)}"
        if not self.params - self.optional <= workload.params.keys() <= self.params:
            return f"{workload.op} takes these params: {', '.join(sorted(self.params)) or 'none'}"
        return None


def families() -> set[str]:
    return {operation.family for operation in operations().values()}


def family_files(names: Iterable[str], folder: str) -> set[str]:
    """Those of a worker's files that hold one family. Any other there may serve them all."""
    known = {f"{folder}/{family}" for family in families()}
    return {name for name in names if str(PurePosixPath(name).with_suffix("")) in known}


@cache
def operations() -> dict[str, Operation]:
    """Each public function of a family's module is an operation."""
    code = code_fingerprints(_REFERENCE)
    paths = sorted((_REFERENCE / "families").glob("[!_.]*.py"))
    modules = {path.stem: _parsed(path.read_bytes()) for path in paths}
    own = {family: code.pop(f"families/{family}.py") for family in modules}
    imports = {family: names & own.keys() for family, (_, names) in modules.items()}
    found = {}
    for family, (module, _) in modules.items():
        reference = fingerprint(code, {name: own[name] for name in _reached(family, imports)})
        for node in module.body:
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                params = dict(zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True))
                found[node.name] = Operation(
                    family=family,
                    reference=reference,
                    inputs=None if node.args.vararg else len(node.args.args),
                    params=frozenset(param.arg for param in params),
                    optional=frozenset(param.arg for param, default in params.items() if default),
                )
    return found


@cache
def _parsed(source: bytes) -> tuple[ast.Module, set[str]]:
    """With the names in its relative imports, those inside functions too."""
    module, names = ast.parse(source), set[str]()
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and node.level:
            names.update((node.module or "").split("."), (alias.name for alias in node.names))
    return module, names


def _reached(family: str, imports: Mapping[str, set[str]]) -> set[str]:
    reached = {family}
    while more := set[str]().union(*(imports[name] for name in reached)) - reached:
        reached |= more
    return reached
