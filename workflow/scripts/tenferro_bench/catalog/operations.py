"""The operations that have a reference.

The references are read as text, because importing NumPy would slow every dry run.
"""

import ast
from dataclasses import dataclass
from functools import cache

from ..model.fingerprint import fingerprint, folder_fingerprints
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


def _is_family(file: str) -> bool:
    return file.startswith("families/") and not file.endswith("__init__.py")


@cache
def operations() -> dict[str, Operation]:
    """Each public function of a family's module is an operation."""
    code = folder_fingerprints(_REFERENCE)
    shared = {name: content for name, content in code.items() if not _is_family(name)}
    found = {}
    for module in sorted((_REFERENCE / "families").glob("[!_]*.py")):
        reference = fingerprint(shared, code[f"families/{module.name}"])
        for node in ast.parse(module.read_bytes()).body:
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                params = dict(zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True))
                found[node.name] = Operation(
                    family=module.stem,
                    reference=reference,
                    inputs=None if node.args.vararg else len(node.args.args),
                    params=frozenset(param.arg for param in params),
                    optional=frozenset(param.arg for param, default in params.items() if default),
                )
    return found
