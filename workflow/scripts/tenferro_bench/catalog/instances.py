"""Einsum instance files, and the workloads that they stand for."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from ..model.base import Record, UserError
from ..model.fingerprint import file_fingerprint
from ..model.places import BUNDLED, public_instance
from ..model.task import Dtype, Input, InstanceRef, Workload
from . import files
from .config import Config
from .patterns import holds_patterns
from .shapes import einsum_misfit, einsum_terms
from .spelling import Word, suggest
from .trees import holds_tree, tree_workload

_DTYPES: dict[str, Dtype] = {
    "float32": "f32",
    "float64": "f64",
    "complex64": "c32",
    "complex128": "c64",
}
_STRATEGIES = ("opt_flops", "opt_size")
_MOST_FOR_A_SEARCH = 10


class _Path(Record):
    model_config = ConfigDict(extra="ignore")

    path: tuple[tuple[NonNegativeInt, ...], ...]


class Instance(Record):
    model_config = ConfigDict(extra="ignore")

    name: str | None = None
    format_string: str
    shapes: tuple[tuple[PositiveInt, ...], ...] = Field(min_length=1)
    dtype: Word = "float64"
    paths: dict[Word, _Path] | None = None

    @model_validator(mode="after")
    def _is_an_einsum(self) -> Self:
        if self.dtype not in _DTYPES:
            raise ValueError(f"dtype is {self.dtype!r}{suggest(self.dtype, _DTYPES)}")
        if problem := einsum_misfit(self.format_string, self.shapes):
            raise ValueError(problem)
        for strategy, stored in (self.paths or {}).items():
            try:
                in_pairs(stored.path, len(self.shapes))
            except ValueError as error:
                raise ValueError(f"paths.{strategy}: {error}") from None
        return self


def read_instance(path: Path) -> Instance:
    return files.parse(Instance, files.read_json(path))


def find_instances(config: Config, strategies: Collection[str] = ()) -> dict[str, InstanceRef]:
    """By name: ours, the public ones, then the user's, which replace any of the same name."""
    public = config.public_instances.files if config.public_instances else {}
    found = _in_folder(BUNDLED / "data/instances", ())
    found |= {name: InstanceRef(content=sha256) for name, sha256 in public.items()}
    return found | (_in_folder(config.instances, strategies) if config.instances else {})


def _in_folder(folder: Path, strategies: Collection[str]) -> dict[str, InstanceRef]:
    if not (paths := files.json_files(folder)):
        raise UserError(f"instances: {folder} is not a folder with .json files in it")
    found: dict[str, InstanceRef] = {}
    for path in paths:
        document = files.read_json(path)
        if holds_patterns(document.content) or holds_tree(document.content):
            continue
        instance = files.parse(Instance, document)
        # A case whose path is not in the file gets one by search, so a typo would go unseen.
        given = set(instance.paths or ())
        if (absent := set(strategies) - given) and (odd := given - {*strategies, *_STRATEGIES}):
            problem = f"no section of the suite has this name{suggest(min(odd), absent)}"
            raise document.error(["paths", min(odd)], problem)
        name = (instance.name or "").strip() or path.stem
        if name in found:
            raise UserError(f"{path}: {found[name].file} has the name {name!r} too; change one")
        found[name] = InstanceRef(content=file_fingerprint(path), file=path)
    return found


def workload_of(ref: InstanceRef) -> Workload | None:
    """None if it is a public file that has not been fetched."""
    path = ref.file or public_instance(ref.content)
    return _workload_in(path, ref) if ref.file or path.exists() else None


@cache
def _workload_in(path: Path, ref: InstanceRef) -> Workload:
    """Labels are renamed, so that instances which differ in nothing else are measured once."""
    import opt_einsum  # A run with nothing to do has no need of it.

    if ref.file and file_fingerprint(path) != ref.content:
        raise UserError(f"{path} changed during the run; run the command again")
    if ref.like:
        return tree_workload(path, ref.like)
    instance = read_instance(path)
    terms, output = einsum_terms(instance.format_string)
    axes = [list(zip(*pair, strict=True)) for pair in zip(terms, instance.shapes, strict=True)]
    extents = dict(sorted(axis for operand in axes for axis in operand))
    # An axis of 1 against a longer one broadcasts, which is to give it a label of its own.
    names = [
        [label if extent == extents[label] else f"{label} {index}" for label, extent in operand]
        for index, operand in enumerate(axes)
    ]
    holders = Counter(name for operand in names for name in dict.fromkeys(operand))
    symbols = {name: opt_einsum.get_symbol(index) for index, name in enumerate(holders)}
    inputs = ",".join("".join(map(symbols.__getitem__, operand)) for operand in names)
    subscripts = f"{inputs}->{''.join(map(symbols.__getitem__, output))}"

    stored = (instance.paths or {}).get(ref.strategy)
    steps = stored.path if stored else find_path(subscripts, instance.shapes, ref.strategy)

    def scale(operand: list[str]) -> float:
        """Operands with a summed label share the division by its extent, so sums stay near 1."""
        summed = sorted(set(operand) & extents.keys() - set(output))
        return float(f"{math.prod(extents[k] ** (-1 / holders[k]) for k in summed):.6g}")

    dtype = _DTYPES[instance.dtype]
    return Workload(
        op="contract",
        params={"subscripts": subscripts, "path": [list(p) for p in in_pairs(steps, len(terms))]},
        inputs=tuple(
            Input(shape=shape, dtype=dtype, kind="positive", scale=scale(operand))
            for operand, shape in zip(names, instance.shapes, strict=True)
        ),
    )


def find_path(
    subscripts: str, shapes: Sequence[Sequence[int]], strategy: str, tries: int = 16
) -> Sequence[Sequence[int]]:
    """The best of all paths for a few operands, else of some tries. Each try has a fixed seed."""
    import opt_einsum

    if len(shapes) <= 2:
        return [range(len(shapes))]
    goal = "size" if strategy == "opt_size" else "flops"
    search = opt_einsum.RandomGreedy(max_repeats=tries, minimize=goal)
    if len(shapes) <= _MOST_FOR_A_SEARCH:
        search = opt_einsum.DynamicProgramming(minimize=goal)
    return list(opt_einsum.contract_path(subscripts, *shapes, shapes=True, optimize=search)[0])


def in_pairs(path: Sequence[Sequence[int]], operands: int) -> list[tuple[int, int]]:
    """opt_einsum also has steps of one operand and of many. Every library can take pairs."""
    theirs, ours = list(range(operands)), list(range(operands))
    pairs = []
    for number, step in enumerate(path):
        if not step or len(set(step)) < len(step) or max(step) >= len(theirs):
            raise ValueError(
                f"step {number}, {list(step)}, must name some of {len(theirs)} operands"
            )
        merged, *others = (theirs[place] for place in step)
        theirs = [*(node for place, node in enumerate(theirs) if place not in step), merged]
        for other in others:
            first, second = sorted(map(ours.index, (merged, other)))
            pairs.append((first, second))
            ours = [*(node for node in ours if node not in (merged, other)), merged]
    if len(theirs) > 1:
        raise ValueError(f"it ends with {len(theirs)} operands, not one")
    return pairs
