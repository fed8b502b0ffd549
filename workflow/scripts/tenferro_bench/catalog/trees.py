"""Networks whose order of contraction is stored as a tree, in OMEinsum's JSON form."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from ..model.base import Record
from ..model.fingerprint import file_fingerprint
from ..model.places import BUNDLED
from ..model.task import Input, InstanceRef, Workload
from . import files
from .config import Config


class _Node(Record):
    """Its `eins` is not read: the labels that a step keeps follow from the tree."""

    model_config = ConfigDict(extra="ignore")

    tensorindex: PositiveInt | None = None
    args: tuple["_Node", "_Node"] | None = None

    def bottom_up(self) -> Iterator["_Node"]:
        for child in self.args or ():
            yield from child.bottom_up()
        yield self


class _Tree(Record):
    model_config = ConfigDict(extra="ignore")

    inputs: tuple[tuple[str, ...], ...] = Field(min_length=1)
    output: tuple[str, ...] = ()
    slices: tuple[()] = ()
    tree: _Node

    @model_validator(mode="after")
    def _takes_each_tensor_once(self) -> Self:
        leaves = [node.tensorindex or 0 for node in self.tree.bottom_up() if not node.args]
        if sorted(leaves) != list(range(1, len(self.inputs) + 1)):
            raise ValueError(f"the leaves must name each tensor from 1 to {len(self.inputs)} once")
        if set(self.output) - {label for labels in self.inputs for label in labels}:
            raise ValueError("the output must name labels of the inputs")
        return self

    def path(self) -> list[list[int]]:
        """In opt_einsum's form, where a step's result goes last among the operands left."""
        live, waiting = list(range(1, len(self.inputs) + 1)), []
        pairs: list[list[int]] = []
        for node in self.tree.bottom_up():
            waiting.append(node.tensorindex or -len(pairs))
            if node.args:
                *waiting, left, right, result = waiting
                pairs.append(sorted([live.index(left), live.index(right)]))
                live = [*(name for name in live if name not in (left, right)), result]
                waiting.append(result)
        return pairs


def holds_tree(content: object) -> bool:
    return isinstance(content, dict) and "tree" in content


def find_tree(name: str, like: Input, config: Config) -> InstanceRef:
    """The user's file of that name, or else ours, or else a public one. Raises ValueError."""
    folders = [
        *([config.instances] if config.instances else []),
        BUNDLED / "data/trees",
    ]
    for path in (folder / f"{name}.json" for folder in folders):
        if path.is_file():
            _read(path)
            return InstanceRef(content=file_fingerprint(path), file=path, like=like)
    public = config.public_trees.files if config.public_trees else {}
    if name not in public:
        raise ValueError(f"no tree is called {name!r}; give its folder with --instances")
    return InstanceRef(content=public[name], like=like)


def tree_workload(path: Path, like: Input) -> Workload:
    import opt_einsum  # A run with nothing to do has no need of it.

    tree = _read(path)
    labels = dict.fromkeys(label for term in tree.inputs for label in term)
    symbols = {label: opt_einsum.get_symbol(index) for index, label in enumerate(labels)}
    *terms, output = ("".join(map(symbols.__getitem__, own)) for own in (*tree.inputs, tree.output))
    return Workload(
        op="contract",
        params={"subscripts": f"{','.join(terms)}->{output}", "path": [[*p] for p in tree.path()]},
        inputs=tuple(like.model_copy(update={"shape": like.shape * len(term)}) for term in terms),
    )


def _read(path: Path) -> _Tree:
    document = files.read_json(path)
    return files.validate(_Tree, document.content, [document])
