"""Files of permutation patterns, as tenferro's maintainers keep them."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from ..model.base import Record
from ..model.task import Input
from . import files
from .config import Config
from .files import CommaList
from .spelling import Word, suggest
from .suite_schema import CaseEntry


class _Layout(Record):
    kind: Literal["col_major", "explicit_strides"] = "col_major"
    strides: tuple[NonNegativeInt, ...] | None = None

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if (self.kind == "explicit_strides") != (self.strides is not None):
            raise ValueError("the kind `explicit_strides` and `strides` go together")
        return self


class _Pattern(Record):
    id: str = Field(min_length=1)
    label: str | None = None
    dtype: Literal["f32", "f64", "c32", "c64"] = "f64"
    shape: tuple[PositiveInt, ...] = Field(min_length=1)
    perm: tuple[NonNegativeInt, ...]
    src_layout: _Layout = Field(default_factory=_Layout)
    dst_layout: _Layout = Field(default_factory=_Layout)
    participants: CommaList[Word] | None = None
    participants_gpu: Any = None
    notes: Any = None
    notes_gpu: Any = None

    @model_validator(mode="after")
    def _is_a_copy_that_we_time(self) -> Self:
        strides = self.src_layout.strides
        if strides is not None and len(strides) != len(self.shape):
            raise ValueError(f"src_layout has {len(strides)} strides for {len(self.shape)} axes")
        if self.dst_layout.strides is not None:
            raise ValueError("dst_layout must be col_major")
        return self


class PatternFile(Record):
    model_config = ConfigDict(extra="ignore")

    version: int = Field(default=1, ge=1, le=1)
    index_base: int = Field(default=0, ge=0, le=1)
    patterns: tuple[_Pattern, ...] = Field(min_length=1)


def holds_patterns(content: object) -> bool:
    return isinstance(content, dict) and "patterns" in map(str.lower, content)


def find_patterns(config: Config, backends: Sequence[str]) -> Iterator[CaseEntry]:
    """Those of the file `patterns`, and of any such file among the `instances`."""
    beside = files.json_files(config.instances) if config.instances else []
    paths = [path for path in beside if holds_patterns(files.read_json(path).content)]
    for path in [*paths, *([config.patterns] if config.patterns else [])]:
        yield from read_patterns(path, backends)


def read_patterns(path: Path, backends: Sequence[str]) -> Iterator[CaseEntry]:
    document = files.read_json(path)
    file, seen = files.parse(PatternFile, document), set()
    for index, pattern in enumerate(file.patterns):
        axes = [axis - file.index_base for axis in pattern.perm]
        if sorted(axes) != list(range(len(pattern.shape))):
            first, last = file.index_base, file.index_base + len(pattern.shape) - 1
            problem = f"it must name each axis from {first} to {last} once"
            raise document.error(["patterns", index, "perm"], problem)
        if pattern.id in seen:
            raise document.error(["patterns", index, "id"], f"{pattern.id!r} appears twice")
        seen.add(pattern.id)
        if others := set(pattern.participants or ()) - set(backends):
            name = min(others)
            problem = f"the suite has no backend {name!r}{suggest(name, backends)}"
            raise document.error(["patterns", index, "participants"], problem)
        if pattern.participants != ():  # A pattern with an empty list is only for a GPU.
            yield _case(pattern, axes)


def _case(pattern: _Pattern, axes: list[int]) -> CaseEntry:
    params, size = {"shape": list(pattern.shape), "axes": axes}, math.prod(pattern.shape)
    if strides := pattern.src_layout.strides:
        params["strides"] = list(strides)
        size = 1 + sum((n - 1) * step for n, step in zip(pattern.shape, strides, strict=True))
    return CaseEntry.model_validate(
        {
            "id": pattern.id,
            "op": "permute",
            "params": params,
            "inputs": [Input(shape=(size,), dtype=pattern.dtype)],
            "backends": pattern.participants,
            "labels": {"shape": pattern.label or "×".join(map(str, pattern.shape))},
        }
    )
