"""Turns a backend's entry in the config into what is run, and the subject that it stands for."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

from ..build import cuda
from ..build.adapters import RUST_WORKERS, SHIPPED_FOR, find_adapters
from ..build.cargo_settings import linkers
from ..build.crates import Crate, crate_worker
from ..build.environments import pinned
from ..build.julia import julia_worker
from ..build.libraries import LibraryWorker, python_worker
from ..build.recipe import Recipe, code_of, find_blas
from ..build.results import Installable
from ..build.toolchain import find_toolchain
from ..catalog.config import Backend, Config, JuliaLibrary, OneDnn, RustLibrary, Target
from ..measure.process import Launch
from ..measure.specs import Trust
from ..model.base import UserError
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import as_typed
from ..model.task import Device, Subject, Task
from ..sources import sources

_THREAD_VARIABLE = re.compile(r"[A-Z_]+_((NUM|MAX|MAXIMUM)_THREADS|THREAD_LIMIT)|PJRT_NPROC")


@dataclass(frozen=True)
class ResolvedBackend:
    """It has either a command or the recipe of its build."""

    name: str
    subject: Subject
    env: dict[str, str]
    route: str | None
    command: tuple[str, ...] = ()
    shown_command: tuple[str, ...] = ()
    environment: Installable | None = None
    recipe: Recipe | None = None
    trust: Trust = "key"

    @property
    def pinned(self) -> bool:
        """Whether the harness supplies all its libraries.

        It does not for HPTT, which takes its compiler's, nor in a kit, which takes the host's.
        """
        if self.recipe:
            return "cuda" not in self.recipe.features or self.recipe.cuda is not None
        return self.environment is not None and not (
            isinstance(self.environment, Crate) and self.environment.cxx
        )

    @property
    def is_shipped(self) -> bool:
        return (
            self.recipe.adapter.is_relative_to(RUST_WORKERS)
            if self.recipe
            else bool(self.shown_command)
        )

    def launch(self, threads: int, *, card: str | None, timeout_s: float = 0) -> Launch:
        """The worker is not pinned to any CPUs."""
        return Launch(
            self.worker_command,
            threads,
            None,
            self.env,
            timeout_s,
            card=card,
            paths=self.paths,
            pinned=self.pinned,
        )

    @property
    def worker_command(self) -> tuple[str, ...]:
        return (str(self.recipe.worker),) if self.recipe else self.command

    @property
    def paths(self) -> dict[str, str]:
        if self.recipe and "cuda" in self.recipe.features:
            return cuda.worker_paths(self.recipe.cuda)
        return {}

    def describe(self) -> str:
        return f"{self.name} {self.recipe.resolved.source.describe()}" if self.recipe else self.name

    def routed(self, task: Task) -> Task:
        """The backend's route serves the cases that name none."""
        return task.model_copy(update={"route": task.route or self.route})

    def trial_reasons(self, threads: Collection[int]) -> list[str]:
        """Why its rows at these thread counts may not be published."""
        settings = [*self.env.items(), *(word.partition("=")[::2] for word in self.command)]
        faults = {
            f"has {name} set, which overrules its rows' thread count": True
            for name, value in settings
            if _THREAD_VARIABLE.fullmatch(name) and {value} != set(map(str, threads))
        }
        if isinstance(self.environment, Crate):
            faults["is an unoptimised build"] = not self.environment.optimised
        if self.recipe:
            faults |= {
                "has uncommitted edits": self.recipe.resolved.source.edits is not None,
                "has patched crates": bool(self.recipe.patches),
                "is an unoptimised build": not self.recipe.provenance().optimised,
            }
        return [f"{self.name} {fault}" for fault, holds in faults.items() if holds]


# A branch may move and files may change, but a process must see only one state of a source.
resolve_once = cache(sources.resolve)


class Backends:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._resolved: dict[tuple[str, int, str | None], ResolvedBackend] = {}

    def resolve(self, name: str, target: Target, source: str | None = None) -> ResolvedBackend:
        """`source` is a tenferro to take in place of the configured one."""
        if (key := (name, id(target), source)) not in self._resolved:
            self._resolved[key] = self._resolve(name, target, source)
        return self._resolved[key]

    def _resolve(self, name: str, target: Target, source: str | None) -> ResolvedBackend:
        config, backend = self._config, self._config.all_backends()[name]
        env = config.env | backend.env
        if backend.command:
            subject = _command_subject(name, backend, env)
            return ResolvedBackend(
                name, subject, env, backend.route, backend.command, trust=_trust_in(backend)
            )
        device = config.device or backend.device or "cpu"
        if backend.library:
            return _library(name, backend, device, config, target)
        usual = config.features or target.features
        named = {_blas_among(usual) if n == "blas" else n for n in backend.features or usual}
        # A kit has only the CUDA build, which has the CPU device too.
        with_cuda = (backend.device if config.standalone else device) == "cuda"
        features = tuple(sorted(named | {"cuda"} if with_cuda else named))
        adapters = find_adapters(backend.adapter or config.rust.adapter, features)
        source = source or backend.tenferro or config.tenferro
        if not (backend.adapter or "adapter" in config.rust.model_fields_set):
            _require_an_adapter_for(source)
        recipe = self._recipe(source, adapters, features, env)
        loaded = recipe.cuda or recipe.blas
        return ResolvedBackend(
            name, recipe.subject, env, backend.route, environment=loaded, recipe=recipe
        )

    def _recipe(
        self, source: str, adapters: Sequence[Path], features: tuple[str, ...], env: dict[str, str]
    ) -> Recipe:
        config, rust = self._config, self._config.rust
        adapter, *fallbacks = adapters
        patches = {crate: folder.resolve() for crate, folder in rust.patches.items()}
        pinning_cuda = "cuda" in features and not config.standalone

        def recipe(*, optimised: bool) -> Recipe:
            return Recipe(
                resolved=resolve_once(source),
                features=features,
                optimised=optimised,
                toolchain=find_toolchain(rust.toolchain),
                blas=find_blas(features),
                flags=rust.flags,
                linkers=linkers(),
                patches=patches,
                env=env,
                adapter=adapter,
                code=code_of(adapter, features, patches),
                fallbacks=tuple(fallbacks),
                cuda=pinned("cuda-libraries") if pinning_cuda else None,
            ).without_misfits()

        chosen = recipe(optimised=rust.optimised is not False)
        if rust.optimised is None and config.effort == "check" and not chosen.built:
            return recipe(optimised=False)  # It will do for a check, and takes far less time.
        return chosen


def _require_an_adapter_for(source: str) -> None:
    """Otherwise the user would learn it only after a long build."""
    kind, release, _ = sources.parse(source)
    if kind == "release" and not release.startswith(tuple(f"0.{each}." for each in SHIPPED_FOR)):
        raise UserError(
            f"tenferro: no adapter is known for {release}, only for 0.{SHIPPED_FOR[0]} to "
            f"0.{SHIPPED_FOR[-1]}. `adapter --tenferro {release}` tries them. If one fits, "
            "name it as `rust.adapter` in the config"
        )


def _blas_among(features: Sequence[str]) -> str:
    """What the feature `blas` stands for: the run's own BLAS, or else the system's usual one."""
    usual = "blas-accelerate" if sys.platform == "darwin" else "blas-openblas"
    return next((name for name in features if name.startswith("blas-")), usual)


def _library(
    name: str, backend: Backend, device: Device, config: Config, target: Target
) -> ResolvedBackend:
    library, env = str(backend.library), config.env | backend.env
    worker: LibraryWorker[Installable | None]
    if library in get_args(JuliaLibrary):
        worker = julia_worker(library)
    elif library in get_args(RustLibrary) + get_args(OneDnn):
        worker = crate_worker(library, optimised=config.rust.optimised is not False)
    else:
        python = backend.python and os.path.expanduser(backend.python)  # noqa: PTH111
        python = python or (sys.executable if config.standalone else None)
        worker = python_worker(library, device, config.pytorch_blas or target.pytorch_blas, python)
    own = backend.model_copy(update={"command": worker.command[:1]})
    content = worker.needs.key if worker.needs else _command_subject(name, own, env).core
    return ResolvedBackend(
        name,
        Subject.of((content, env), worker.code, worker.families),
        {**worker.env, **env},
        backend.route,
        command=worker.command,
        shown_command=worker.shown_command,
        environment=worker.needs,
        # With neither, it is this interpreter, whose packages are in a standalone host's key.
        trust=_trust_in(backend) if backend.python and not worker.needs else "key",
    )


def _trust_in(backend: Backend) -> Trust:
    """Only the user knows which files a command reads, and lists them under `watch`."""
    return "nothing" if backend.watch is None else "hello"


def _command_subject(name: str, backend: Backend, env: dict[str, str]) -> Subject:
    """Fingerprints every file and program that the command names, and those under `watch`."""
    words = [part for word in backend.command for part in (word, word.partition("=")[2]) if part]
    files = [word if os.path.isfile(as_typed(word)) else shutil.which(word) for word in words]  # noqa: PTH113
    contents: list[object] = [(file, file_fingerprint(as_typed(file))) for file in files if file]
    contents.append(os.environ.get("LD_LIBRARY_PATH"))
    for path in (*_modules_of(backend.command, env), *(backend.watch or ())):
        if not path.exists():
            raise UserError(f"the backend {name} watches {path}, which does not exist")
        contents.append({str(each): file_fingerprint(each) for each in _watched_files(path)})
    return Subject(core=fingerprint(backend.command, contents, env))


def _modules_of(command: Sequence[str], env: dict[str, str]) -> list[Path]:
    """What `python -m NAME` would run from the current folder, or from the config's PYTHONPATH."""
    found = re.search(r"(?:^| )-[A-Za-z]*m ?(\w+)", " ".join(command[1:]))
    names = [found[1], f"{found[1]}.py"] if found else []
    folders = ["", *env.get("PYTHONPATH", "").split(os.pathsep)]
    return [
        path
        for folder in folders
        for name in names
        if (path := as_typed(Path(folder, name))).exists()
    ]


def _watched_files(path: Path) -> Iterator[Path]:
    """All but those that change by themselves."""
    if path.is_file():
        yield path
    elif path.is_dir() and path.name not in (".git", "__pycache__"):
        for each in sorted(path.iterdir()):
            yield from _watched_files(each)
