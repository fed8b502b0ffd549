"""The configuration: its schema, and how its layers combine. config/README.md is the guide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from ..model.base import Name, Record
from ..model.gate import AcceptedSlowdown, Gate
from ..model.manifest import KnownFailure
from ..model.places import BUNDLED, LOCAL_PROFILE, PYTHON_WORKER, TRIAL, as_typed
from ..model.task import Device, Effort
from . import files
from .files import CommaList, Document
from .limits import MOST_BATCHES, MOST_SECONDS
from .slurm import Slurm
from .spelling import Word, suggest, unknown


def _as_cases(typed: object) -> object:
    texts = [typed] if isinstance(typed, str | int | float) else typed
    if isinstance(texts, list | tuple) and not any(str(each).strip(", ") for each in texts):
        raise ValueError("give at least one id or glob")
    return texts


Place = Annotated[Path, AfterValidator(as_typed)]
Coverage = Literal["quick", "full"]
Blas = Literal["mkl", "openblas", "accelerate"]
JuliaLibrary = Literal["julia", "strided-jl", "omeinsum-jl"]
VendorLibrary = Literal["cublaslt", "cusolver", "cusparse", "cutensor", "cutlass", "memcpy-d2d"]
RustLibrary = Literal["strided-rs", "hptt", "faer", "sgemm", "memcpy", "cudarc", "onednn"]
OneDnn = Literal["onednn", "onednn-previous"]
Threads = Annotated[CommaList[PositiveInt], Field(min_length=1)]
Words = Annotated[CommaList[str], Field(min_length=1)]
Cases = Annotated[tuple[str, ...], BeforeValidator(_as_cases)]
"""They are split at commas only once the ids are known, since an id may hold one."""
Seconds = Annotated[float, Field(gt=0, le=MOST_SECONDS)]
Names = Annotated[CommaList[Word], Field(min_length=1)]
Issue = Annotated[PositiveInt, BeforeValidator(lambda typed: str(typed).strip().lstrip("#"))]
Percent = Annotated[PositiveFloat, BeforeValidator(lambda typed: str(typed).rstrip("% "))]

TIMEOUT_S = 60
"""How long a worker may take over one request, unless the config or the suite says otherwise."""

EFFORTS = {
    "check": Effort(rounds=1, warmups=0, samples=0),
    "scan": Effort(rounds=1, warmups=1, samples=3),
    "standard": Effort(rounds=5, warmups=3, samples=15),
}


def _has_a_worker(library: str) -> str:
    """A Python library is known by its package beside the worker, and needs no entry here."""
    packages = (path.parent.name for path in PYTHON_WORKER.glob("on_*/__init__.py"))
    known = {name.removeprefix("on_").replace("_", "-") for name in packages}
    known.update(*map(get_args, (JuliaLibrary, RustLibrary, OneDnn)))
    if library not in known:
        raise ValueError(f"no library is called {library!r}{suggest(library, known)}")
    return library


class Rust(Record):
    toolchain: str = "pinned"
    adapter: Words = ("engines", "sessions")
    flags: tuple[str, ...] = ()
    patches: dict[str, Place] = Field(default_factory=dict)
    optimised: bool | None = None
    unit_tests: tuple[str, ...] = ("cargo", "test", "--workspace", "--lib", "--no-fail-fast")


class Backend(Record):
    """A command that speaks the protocol, a library of one of our workers, or else tenferro."""

    command: tuple[str, ...] = ()
    watch: tuple[Place, ...] | None = None
    """All that a worker of the user's own depends on. Without it, no stored row is reused."""
    env: dict[str, str] = Field(default_factory=dict)
    tenferro: str | None = None
    features: Names | None = None
    adapter: Words | None = None
    """In place of `rust.adapter`."""
    route: str | None = None
    library: Annotated[Word, AfterValidator(_has_a_worker)] | None = None
    python: str | None = None
    unit_tests: tuple[str, ...] = ()
    """The command that runs the library's own tests."""
    optional: bool = False
    """Whether a run still succeeds if this backend is unavailable on the host."""
    device: Device | None = "cpu"
    """The device of the suites that it can join. None: any."""

    @model_validator(mode="after")
    def _uses_every_key(self) -> Self:
        if self.command:
            kind, unused = "a `command`", ["library", "python", "tenferro", "features", "adapter"]
        elif self.library:
            kind, unused = "a `library`", ["tenferro", "features", "adapter"]
            if not self.python:
                unused.append("watch")
        else:
            kind, unused = "neither a `command` nor a `library`", ["python", "watch"]
        if given := [key for key in unused if getattr(self, key) is not None]:
            raise ValueError(f"`{given[0]}` has no effect on this backend, which has {kind}")
        return self

    @property
    def needs_a_card(self) -> bool:
        return self.library in (*get_args(VendorLibrary), "cudarc")


class PublicInstances(Record):
    repository: str
    commit: str
    folder: str
    files: dict[str, str]
    """Each instance's SHA-256."""


class OutsideWorker(Backend):
    command: tuple[str, ...] = Field(min_length=1)
    device: Device | None = None


class Hardware(Record):
    cpu: str = ""
    arch: str = ""
    gpu: str = ""


class Target(Record):
    about: str = ""
    suites: Names = ("*",)
    by_name: CommaList[Word] = ()
    """Suites that it runs only when they are named, and never as part of `all`."""
    threads: Threads = (1,)
    coverage: Coverage = "quick"
    backends: Names | None = None
    features: Names = ("native",)
    pytorch_blas: Blas | None = None
    hardware: Hardware | None = None
    slurm: Slurm = Field(default_factory=Slurm)


class _Accepted(AcceptedSlowdown):
    """As users type it."""

    cases: Cases
    up_to: Percent


class Watching(Record):
    branch: Annotated[str, Field(min_length=1)] | None = None
    anchor: Annotated[str, Field(min_length=1)] | None = None
    suites: Words | None = None
    bench: Words | None = None
    budget_s: Seconds = 5 * 3600


class Config(Record):
    tenferro: str
    repo: str | None = None
    """Another name for `tenferro`."""
    target: Word = LOCAL_PROFILE
    features: Names | None = None
    no_default_features: bool = False
    threads: Threads | None = None
    backends: Names | None = None
    cases: Cases | None = None
    exclude: Cases | None = None
    cases_of: dict[Word, Cases] = Field(default_factory=dict)
    issue: Annotated[CommaList[Issue], Field(min_length=1)] | None = None
    bench: Words | None = None
    suites: Names | None = None
    """A comparison's suites, where there are too many to name in its path."""
    name: Annotated[Name, BeforeValidator(lambda typed: str(typed).lower())] | None = None
    machine: Annotated[str, Field(min_length=1)] | None = None
    suite_files: CommaList[Place] = ()
    skip: CommaList[Word] = ()
    require: CommaList[Word] = ()
    values: dict[Word, dict[str, Words]] = Field(default_factory=dict)
    coverage: Coverage | None = None
    effort: Literal["check", "scan", "standard"] = "standard"
    samples: Annotated[PositiveInt, Field(le=MOST_BATCHES)] | None = None
    warmups: Annotated[NonNegativeInt, Field(le=MOST_BATCHES)] | None = None
    fresh: bool = False
    fresh_backends: CommaList[Word] = ()
    wait_s: Annotated[NonNegativeFloat, Field(le=MOST_SECONDS)] = 60
    retry_disturbed: bool = False
    paired: bool = False
    precision: PositiveFloat = 3
    """In per cent."""
    device: Literal["cpu"] | None = None
    reduced: bool = False
    standalone: bool = False
    instances: Place | None = None
    patterns: Place | None = None
    baseline: str | None = None
    candidate: str | None = None
    reference: str | None = None
    strict: bool = False
    explain: bool = False
    threshold: Percent | None = None
    threshold_of: dict[str, Percent] = Field(default_factory=dict)
    allocation_limit: NonNegativeInt | None = None
    allocation_limit_of: dict[str, NonNegativeInt] = Field(default_factory=dict)
    accepted_slowdowns: tuple[_Accepted, ...] = ()
    budget_s: Seconds | None = None
    watch: Watching = Field(default_factory=Watching)
    cache_gib: PositiveFloat = 50
    runs: PositiveInt = 20
    unpaired: bool = False
    public_instances: PublicInstances | None = None
    public_trees: PublicInstances | None = None
    pytorch_blas: Blas | None = None
    timeout_s: Seconds | None = None
    cpus: Annotated[CommaList[NonNegativeInt], Field(min_length=1)] | None = None
    env: dict[str, str] = Field(default_factory=dict)
    rust: Rust = Field(default_factory=Rust)
    slurm: Slurm = Field(default_factory=Slurm)
    targets: dict[Name, Target]
    declared_backends: dict[Name, Backend]
    workers: dict[Name, OutsideWorker] = Field(default_factory=dict)
    known_failures: tuple[KnownFailure, ...] = ()

    def chosen_effort(self) -> Effort:
        effort = EFFORTS[self.effort]
        if not effort.samples:
            return effort
        samples = self.samples or effort.samples
        warmups = effort.warmups if self.warmups is None else self.warmups
        return Effort(rounds=min(effort.rounds, samples), warmups=warmups, samples=samples)

    def gate(self) -> Gate:
        threshold = {} if self.threshold is None else {"*": self.threshold}
        limit = {} if self.allocation_limit is None else {"*": self.allocation_limit}
        return Gate(
            thresholds=threshold | self.threshold_of,
            allocation_limits=limit | self.allocation_limit_of,
            accepted=tuple(AcceptedSlowdown(**dict(each)) for each in self.accepted_slowdowns),
        )

    def slurm_for(self, target: Target) -> Slurm:
        """A profile's own keys come before the general ones."""
        return self.slurm.model_copy(update=target.slurm.model_dump(exclude_unset=True))

    def follows_pin(self, name: str) -> bool:
        """Whether a backend is a build of whichever tenferro is being measured."""
        backend = self.all_backends()[name]
        return not (backend.command or backend.library or backend.tenferro)

    def all_backends(self) -> dict[str, Backend]:
        return self.declared_backends | self.workers


def folders() -> list[Path]:
    """The bundled config folder, then the current folder's own, which overrides it."""
    bundled, own = BUNDLED / "config", Path("config")
    return [own] if own.resolve() == bundled else [bundled, own]


def load_config(
    extra_files: Sequence[Path],
    flags: Mapping[str, object],
    variables: Sequence[Document] = (),
    repository: Path | None = None,
) -> Config:
    """A `repository` takes the place of the bundled pin."""
    first, *rest = map(files.read, [*_files_in(folders()), *map(as_typed, extra_files)])
    own = Document(None, {"tenferro": str(repository)} if repository else {})
    return _config_of([first, own, *rest, *variables, Document(None, dict(flags))])


def module_config(keys: Mapping[str, object], variables: Sequence[Document]) -> Config:
    """For use as a Snakemake module. The current folder's config files are the user's own then."""
    own = Document(None, dict(keys), origin="the module's config")
    return _config_of([*map(files.read, _files_in([BUNDLED / "config"])), *variables, own])


def _files_in(places: Sequence[Path]) -> list[Path]:
    paths = (folder / name for folder in places for name in ("config.yaml", "targets.yaml"))
    return list(filter(Path.exists, paths))


def _config_of(layers: Sequence[Document]) -> Config:
    flags = layers[-1].content
    layers = [_without_repo(layer.folded(Config)) for layer in layers]
    content = reduce(_merge, (layer.content for layer in layers), dict[str, Any]())
    for key in ("cases", "threshold"):
        if key in flags and f"{key}_of" not in flags:
            content.pop(f"{key}_of", None)  # It would take the place of what was typed.
    config = files.validate(Config, content, layers)

    if TRIAL.name in config.targets:
        raise files.blame(layers, ["targets", TRIAL.name], "this name is kept for trial reports")
    if taken := config.workers.keys() & config.declared_backends.keys():
        raise files.blame(
            layers, ["workers", min(taken)], "a backend has this name; choose another"
        )
    named: dict[tuple[str, ...], Sequence[str]] = {("require",): config.require}
    named["fresh_backends",] = config.fresh_backends
    named |= {("targets", n, "backends"): t.backends or () for n, t in config.targets.items()}
    for location, names in named.items():
        if problem := unknown("backend", names, config.all_backends()):
            raise files.blame(layers, location, problem)
    return config


def _without_repo(layer: Document) -> Document:
    if not (repo := layer.content.get("repo")):
        return layer
    if layer.content.get("tenferro"):
        raise layer.error(["repo"], "this is the same key as 'tenferro'; keep one")
    return replace(layer, content=layer.content | {"tenferro": repo, "repo": None})


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        if isinstance(value, dict):
            below = base.get(key)
            result[key] = _merge(below if isinstance(below, dict) else {}, value)
        elif value is not None:  # A key with nothing after it is a heading left empty.
            result[key] = value
    return result
