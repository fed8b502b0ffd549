"""Julia, and the packages of the libraries that need any."""

import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from functools import cache as once
from pathlib import Path
from typing import Literal

from ..catalog.operations import family_files
from ..host import locks
from ..host.children import supervised
from ..model.base import Record, Unavailable
from ..model.fingerprint import fingerprint
from ..model.places import BUNDLED, cache, own_folder, write_atomically
from .environments import Environment, pinned
from .libraries import LibraryWorker, worker_code

_WORKER = BUNDLED / "workflow/workers/julia"
_PROJECT = "Project.toml"
_INSTALLER = "install.jl"
_OPTIONS = ("--startup-file=no", "--history-file=no")

_REGISTRY_TIMEOUT_S = 90
_PACKAGES_TIMEOUT_S = 1800

_NO_JULIA = (
    "there is no pinned Julia for this platform, and no `julia` on PATH. "
    "Install Julia 1.12 from julialang.org, then run the same command again."
)


class Julia(Record):
    """The pinned Julia or, on a platform that has none, the user's."""

    key: str
    program: Path | None
    environment: Environment | None = None


class JuliaSetup(Record):
    kind: Literal["julia"]
    library: str
    julia: Julia
    project: str | None = None
    """The text of the library's project file, if it needs packages."""

    @property
    def key(self) -> str:
        if self.project is None:
            return self.julia.key
        return f"{self.library}-{fingerprint(self.julia.key, tomllib.loads(self.project))}"

    @property
    def about(self) -> str:
        return "Julia" if self.project is None else f"Julia and the packages of {self.library}"

    @property
    def folder(self) -> Path:
        return cache() / "julia" / self.key

    @property
    def depot(self) -> Path:
        """Pkg adds only complete packages to the depot, so it is kept after a failed attempt."""
        return cache() / "julia/depot"

    @property
    def variables(self) -> dict[str, str]:
        """The depot's empty entry stands for Julia's own, and leaves the user's out."""
        places = [str(self.folder), "@stdlib"] if self.project else ["@stdlib"]
        return {"JULIA_DEPOT_PATH": f"{self.depot}:", "JULIA_LOAD_PATH": ":".join(places)}

    @property
    def installed(self) -> bool:
        environment = self.julia.environment
        has_julia = environment.installed if environment else self.julia.program is not None
        return has_julia and (self.project is None or self._has_packages)

    @property
    def _has_packages(self) -> bool:
        return (self.folder / ".installed").exists() and (self.depot / "packages").exists()

    def install(self) -> None:
        if self.julia.program is None:
            raise Unavailable(_NO_JULIA)
        own_folder(self.depot)
        if self.julia.environment:
            self.julia.environment.install()
        if self.project is None:
            return
        with locks.hold(self.folder.with_name(f"{self.key}.lock"), "another set-up"):
            if not self._has_packages:
                self._install_packages(self.project)

    def _install_packages(self, project: str) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        write_atomically(self.folder / _PROJECT, project)
        # Pkg's own words name the server, which a stored reason must not.
        if not self._find_registry():
            raise Unavailable(
                f"{self.library} needs Julia's package registry, which is out of reach. Run again "
                "with a network and without JULIA_PKG_OFFLINE, or set JULIA_PKG_SERVER to a mirror."
            )
        if not self._pkg("packages", _PACKAGES_TIMEOUT_S):
            raise Unavailable(
                f"Julia could not install the packages of {self.library}, and has printed why. "
                "Check the network, or set JULIA_PKG_SERVER to a mirror, and run again."
            )
        write_atomically(self.folder / ".installed", "")

    def _find_registry(self) -> bool:
        # Even offline, Pkg tries to download a registry if the depot has none.
        if os.environ.get("JULIA_PKG_OFFLINE", "").lower() in ("1", "t", "true", "y", "yes"):
            registries = self.depot / "registries"
            return any(registries.glob("*.toml")) or any(registries.glob("*/Registry.toml"))
        return self._pkg("registry", _REGISTRY_TIMEOUT_S)

    def _pkg(self, step: str, timeout_s: float) -> bool:
        """Whether the step succeeded. What it says goes to stderr."""
        command = [str(self.julia.program), *_OPTIONS, f"--project={self.folder}"]
        with (
            supervised(
                [*command, str(_WORKER / _INSTALLER), step],
                env=_for_downloads() | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=sys.__stderr__,
            ) as pkg,
            suppress(subprocess.TimeoutExpired),
        ):
            return pkg.wait(timeout_s) == 0
        return False


def _for_downloads() -> dict[str, str]:
    """The user's variables, less those of Julia's that would change the compiled code."""
    return {"GIT_TERMINAL_PROMPT": "0"} | {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("JULIA_") or name.startswith(("JULIA_PKG_", "JULIA_SS", "JULIA_NO_"))
    }


def find_julia() -> Julia:
    if not (environment := pinned("julia")).packages:
        return _users_julia()
    program = environment.prefix / "bin/julia"
    return Julia(key=environment.key, program=program, environment=environment)


@once
def _users_julia() -> Julia:
    """juliaup's `julia` can start a different Julia in each folder, so this finds the real one."""
    question = 'print(Sys.BINDIR, "\\n", VERSION, " ", Base.GIT_VERSION_INFO.commit)'
    try:
        answer = subprocess.check_output(["julia", *_OPTIONS, "-e", question], text=True)
    except (OSError, subprocess.CalledProcessError):
        return Julia(key="julia-none", program=None)
    *_, folder, version = answer.splitlines()
    return Julia(key=f"julia-{fingerprint(version)}", program=Path(folder, "julia"))


def julia_worker(library: str) -> LibraryWorker[JuliaSetup]:
    name = library.removesuffix("-jl")
    own = f"on_{name}"
    project = _WORKER / own / _PROJECT
    setup = JuliaSetup(
        kind="julia",
        library=library,
        julia=find_julia(),
        project=project.read_text(encoding="utf-8") if project.exists() else None,
    )
    # These hold paths, so they go in the command, of which only the shown form is stored.
    variables = [f"{variable}={value}" for variable, value in setup.variables.items()]
    julia = [str(setup.julia.program), *_OPTIONS]
    code = worker_code(_WORKER, own)
    del code[_INSTALLER]
    return LibraryWorker(
        needs=setup,
        command=("env", *variables, *julia, str(_WORKER / "worker.jl"), name),
        shown_command=("julia", *_OPTIONS, "worker.jl", name),
        code=code,
        families=family_files(code, f"{own}/families"),
    )
