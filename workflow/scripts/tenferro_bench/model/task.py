"""What a worker is asked to do, and the keys under which the answer is kept."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from .base import Record
from .fingerprint import fingerprint

METHOD = 4
"""Raise this when a change to batching or rounds makes stored rows unfit to be reused."""

CRITERION = "criterion"
"""The operation, the family and the backend of every row of a repository's own benches."""

CPUS_BESIDE_A_CARD = 4
"""A driver and a runtime have threads of their own, which would wait for a lone CPU."""

Device = Literal["cpu", "cuda"]
Mode = Literal["latency", "throughput"]
Dtype = Literal["f32", "f64", "c32", "c64", "i64", "bool"]
MemoryOrder = Literal[
    "col_major_contiguous", "row_major_contiguous", "strided", "padded", "broadcast"
]
InputKind = Literal[
    "normal",
    "positive",
    "well_conditioned",
    "spd",
    "lower",
    "unit_lower",
    "half_spectrum",
    "indices",
    "causal",
]

_ITEM_BYTES = {"f32": 4, "f64": 8, "c32": 8, "c64": 16, "i64": 8, "bool": 1}
_LEAST_ELEMENTS, _LEAST_INPUTS = 16, 4
_SQUARE = ("spd", "lower", "unit_lower")

_ELSEWHERE: dict[str, Any] = {"route": True, "instance": {"file"}}
"""The route has a field of its own in a row's key, and an instance counts by its content."""
_OF_THE_CHECK: dict[str, Any] = {
    "family": True,
    "reference": True,
    "workload": {"tolerance"},
    "gradients": True,
    "reuses": True,
    "setup": True,
    "timing": {"tail_ns"},
}
"""None of these moves a median. A route's name says what the worker does, and its flags only
describe that."""


class Input(Record):
    """The recipe for one seeded input."""

    shape: tuple[PositiveInt, ...]
    dtype: Dtype = "f64"
    kind: InputKind = "normal"
    scale: NonNegativeFloat = 1.0
    offset: float = 0.0
    below: PositiveInt | None = None
    """The bound of indices. By default, the size of the first input."""
    view: MemoryOrder | None = None

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("c")

    @property
    def item_bytes(self) -> int:
        return _ITEM_BYTES[self.dtype]

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.item_bytes

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.kind == "indices") != (self.dtype == "i64"):
            raise ValueError("the kind `indices` and the dtype `i64` go together")
        fits = self.kind in ("normal", "causal") if self.dtype == "bool" else self.kind != "causal"
        if not fits:
            raise ValueError(
                "the dtype `bool` takes the kind `normal`, or `causal`, which needs it"
            )
        if self.kind in ("well_conditioned", "causal", *_SQUARE) and len(self.shape) < 2:
            raise ValueError(f"the kind `{self.kind}` needs at least two axes")
        if self.kind in _SQUARE and self.shape[-1] != self.shape[-2]:
            raise ValueError(f"the kind `{self.kind}` needs square matrices")
        if self.view in ("broadcast", "padded") and not self.shape:
            raise ValueError(f"a {self.view} view needs an axis")
        return self


class Workload(Record):
    op: str
    params: dict[str, JsonValue] = Field(default_factory=dict)
    inputs: tuple[Input, ...]
    tolerance: PositiveFloat | None = None
    tf32: bool = False
    """Whether a card may round the factors of an f32 product to TF32."""

    @property
    def is_least(self) -> bool:
        """Whether its data is so little that its time is all the cost of a call."""
        sizes = [math.prod(each.shape) for each in self.inputs]
        return bool(sizes) and max(sizes) <= _LEAST_ELEMENTS and len(sizes) <= _LEAST_INPUTS


class InstanceRef(Record):
    """An einsum instance file, and which of its paths to take."""

    content: str
    """The file's fingerprint, or for a public file its SHA-256."""
    file: Path | None = None
    strategy: str = ""
    like: Input | None = None
    """For a contraction tree, which has only labels: every operand's recipe, with one axis."""


class Timing(Record):
    """How calls are grouped into a batch, and a batch into clock intervals."""

    batch_ns: PositiveInt = 1_000_000
    min_calls: PositiveInt = 1
    hold_bytes: PositiveInt | None = 256 * 1024
    """The outputs that an interval may keep alive. None: the batch is one interval."""
    mode: Mode = "latency"
    """Whether a device is awaited after each call, or only at the end of an interval."""
    tail_ns: PositiveInt | None = 10_000_000
    """A rare cost is looked for if it recurs within this much time of calls. None: do not look."""


class Effort(Record):
    """No samples means that rows are checked and not timed."""

    rounds: PositiveInt
    warmups: NonNegativeInt
    samples: NonNegativeInt

    def samples_in(self, round_index: int) -> int:
        return len(range(round_index, self.samples, self.rounds))


class Task(Record):
    """A workload with the route, check and timing policy under which it is measured."""

    workload: Workload
    family: str
    reference: str
    """The fingerprint of the code that makes the inputs and judges the outputs."""
    timing: Timing
    effort: Effort
    route: str | None = None
    setup: bool = False
    gradients: bool = False
    reuses: bool = False
    """Whether the route writes into a destination that the caller owns."""
    counts: bool = False
    """Whether the route counts allocations, and is not timed."""
    nth_call: PositiveInt | None = None
    """If the route times only one call of a new process, which one."""
    metered: bool = False
    """Whether it has a process to itself, whose set-up, memory and energy are measured too."""
    instance: InstanceRef | None = None
    """Stands for the workload until a job reads the file, which a plan may not yet have."""

    @property
    def is_of_a_bench(self) -> bool:
        return self.family == CRITERION

    def without_route(self) -> Self:
        """What a backend with no routes does in its place. Nothing stands in for a diagnostic."""
        if self.setup or self.counts or self.nth_call:
            return self
        return self.model_copy(update={"route": None, "gradients": False, "reuses": False})

    @property
    def allocates(self) -> bool:
        """Allocating and reusing rows are never compared."""
        return not (self.reuses or self.family == "into" or self.workload.op.endswith("_into"))

    def workload_key(self) -> str:
        """Decides whether a stored row may be reused, so every field counts."""
        return fingerprint(self.model_dump(mode="json", exclude=_ELSEWHERE), METHOD)

    def benchmark_key(self) -> str:
        """Decides whether two rows timed the same work in the same way, however it was checked.

        It is computed from stored rows and never stored, so it holds across releases.
        """
        return fingerprint(self.model_dump(mode="json", exclude=_ELSEWHERE | _OF_THE_CHECK))


class RowKey(Record):
    """Two rows with equal keys answer the same question."""

    workload: str
    subject: str
    host: str
    route: str | None
    threads: int

    @property
    def id(self) -> str:
        return fingerprint(self.workload, self.subject, self.host, self.route, self.threads)


class Subject(Record):
    """The fingerprints of what is measured: a library, its environment and its worker."""

    core: str
    families: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of(cls, library: object, code: dict[str, str], family_files: Collection[str]) -> Self:
        """`code` has the worker's files. A family's file counts for that family alone."""
        shared = {name: mark for name, mark in code.items() if name not in family_files}
        families = {Path(name).stem: mark for name, mark in code.items() if name in family_files}
        return cls(core=fingerprint(library, shared), families=families)

    def key(self, family: str) -> str:
        return fingerprint(self.core, self.families.get(family))


class Lane(Record):
    """One subject on one host at one thread count: what a job measures."""

    subject: Subject
    host: str
    threads: int
    salt: str = ""
    """A secret of the host. With it, no hidden value can be guessed from a stored fingerprint."""

    @property
    def id(self) -> str:
        """Shared by all runs that may hold this lane's rows."""
        return fingerprint(self.subject.core, self.host, self.threads, self.salt)

    def row_key(self, task: Task) -> RowKey:
        return RowKey(
            workload=task.workload_key(),
            subject=fingerprint(self.subject.key(task.family), self.salt),
            host=self.host,
            route=task.route,
            threads=self.threads,
        )
