"""The Rust workers of libraries other than tenferro."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from ..catalog.config import OneDnn
from ..host import system
from ..model.base import Record, Unavailable
from ..model.code import code_fingerprint
from ..model.fingerprint import fingerprint
from ..model.places import cache, drafted, write_atomically
from .adapters import RUST_WORKERS, crate_files, read_manifest
from .builds import require_linker
from .cargo import Cargo, CompileError
from .cargo_settings import PROFILES, cargo_environment, linkers
from .environments import Environment, pinned
from .libraries import LibraryWorker
from .mirror import mirror
from .recipe import CORE
from .shared_folder import hold_build_directory
from .toolchain import Toolchain, find_toolchain

REFERENCES = RUST_WORKERS / "references"

_MEASURED_CRATE = {"cudarc": "cudarc", "faer": "faer", "hptt": "hptt", "strided-rs": "strided-perm"}

_NO_CXX = (
    "HPTT needs a C++ compiler with OpenMP, and make. Install build-essential, "
    "or on macOS run `xcode-select --install` and `brew install libomp`."
)


class Crate(Record):
    """All references share one build directory."""

    kind: Literal["crate"]
    library: str
    toolchain: Toolchain
    code: dict[str, str]
    linkers: dict[str, str]
    blas: Environment | None = None
    cmake: Environment | None = None
    cxx: str | None = None
    """The host's C++ compiler and the CPU that it compiles for, if the library needs one."""
    optimised: bool = True

    @property
    def profile(self) -> str:
        return "release" if self.optimised else "dev"

    @property
    def key(self) -> str:
        compilers = (self.toolchain.key, PROFILES[self.profile], self.linkers, self.cmake, self.cxx)
        name = self.library if self.optimised else f"{self.library}-unoptimised"
        return f"{name}-{fingerprint(compilers, self.blas, self.code)}"

    @property
    def about(self) -> str:
        cost = ", whose C++ can take over a quarter of an hour" if self.cmake else ""
        return f"the {self.library} worker{cost}"

    @property
    def worker(self) -> Path:
        """It appears whole or not at all."""
        return cache() / "references" / self.key / "worker"

    @property
    def installed(self) -> bool:
        return self.worker.exists() and (self.blas is None or self.blas.installed)

    def install(self) -> None:
        if self.blas:
            self.blas.install()
        if self.worker.exists():
            return
        with hold_build_directory(self.build_directory):
            if not self.worker.exists():  # Another command may have built it meanwhile.
                self._build()

    def _build(self) -> None:
        self.prepare()
        if self.cxx:
            self._forget_other_compilers(self.cxx)
        self.cargo.ask("build", "--profile", self.profile)
        made = self.build_directory / "target" / ("release" if self.optimised else "debug")
        with drafted(self.worker.parent, replacing=True) as draft:
            shutil.copy(self._copy_of(REFERENCES / self.library) / "Cargo.lock", draft)
            shutil.copy(made / f"reference-{self.library}", draft / self.worker.name)

    def prepare(self) -> None:
        """Installs the tools, copies the package to the build directory and fetches its crates."""
        require_linker()
        if self.cmake:
            if not (self.cxx and shutil.which("make")):
                raise Unavailable(_NO_CXX)
            self.cmake.install()
        self.toolchain.install()
        for folder in _folders(self.library):
            mirror(folder, self._copy_of(folder))
        if _code(self.library) != self.code:
            raise Unavailable("the worker's code changed during the run; run the command again")
        try:
            self.cargo.ask("fetch", "--target", self.toolchain.host())
        except (Unavailable, CompileError) as error:
            # Cargo's own words name the registry, which a stored reason must not.
            raise Unavailable(
                f"cargo could not download the crates of {self.library}. "
                "Check the network, then run the same command again."
            ) from error

    def _forget_other_compilers(self, cxx: str) -> None:
        """Cargo does not notice a new C++ compiler, and HPTT is too slow to compile every time."""
        last = self.build_directory / "cxx"
        if last.exists() and last.read_text(encoding="utf-8") != cxx:
            self.cargo.ask("clean", "--release", "--package", _MEASURED_CRATE[self.library])
        write_atomically(last, cxx)

    @property
    def build_directory(self) -> Path:
        return cache() / "cargo" / f"references-{self.toolchain.key}"

    def _copy_of(self, folder: Path) -> Path:
        return self.build_directory / folder.relative_to(RUST_WORKERS)

    @property
    def cargo(self) -> Cargo:
        env = cargo_environment(self.toolchain, self.profile, (), self.build_directory / "target")
        env |= {
            "BENCH_BUILD": self.key,
            "BENCH_LIBRARY_VERSION": self._version(),
            **({"BENCH_LIBRARY_PATH": str(self.blas.prefix / "lib")} if self.blas else {}),
            **({"CMAKE": str(self.cmake.prefix / "bin/cmake")} if self.cmake else {}),
        }
        return Cargo.of(self.toolchain, self._copy_of(REFERENCES / self.library), env)

    def _version(self) -> str:
        """The measured crate's or, where there is none, the compiler's."""
        if self.library not in _MEASURED_CRATE:
            return " ".join(self.toolchain.version().split()[:2])
        dependencies = read_manifest(REFERENCES / self.library)["dependencies"]
        pin = dependencies[_MEASURED_CRATE[self.library]]
        return str(pin if isinstance(pin, str) else pin["version"]).removeprefix("=")


def crate_worker(library: str, *, optimised: bool = True) -> LibraryWorker[Crate]:
    environment = "openblas" if library == "sgemm" else None
    if library in get_args(OneDnn):  # One crate serves every release, linked to its environment.
        library, environment = "onednn", library
    crate = Crate(
        kind="crate",
        library=library,
        toolchain=find_toolchain("pinned"),
        code=_code(library),
        linkers=linkers(),
        blas=pinned(environment) if environment else None,
        cmake=pinned("cmake") if library == "hptt" else None,
        cxx=_cxx() if library == "hptt" else None,
        optimised=optimised or library == "hptt",  # Its crate optimises the C++ in any profile.
    )
    # A reference has one operation, so no file of it counts for one family alone.
    return LibraryWorker(crate, (str(crate.worker),), (f"reference-{library}",), crate.code)


def _folders(library: str) -> Sequence[Path]:
    return CORE, REFERENCES / "shared", REFERENCES / library


def _code(library: str) -> dict[str, str]:
    return {
        f"{folder.name}/{name}": code_fingerprint(folder / name)
        for folder in _folders(library)
        for name in crate_files(folder)
    }


def _cxx() -> str | None:
    """HPTT's crate passes -march=native, so its build suits one kind of CPU."""
    try:
        done = subprocess.run(["c++", "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    version, _, _ = done.stdout.partition("\n")
    return f"{version} for {system.cpu_model()}"
