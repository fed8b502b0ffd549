"""The workers of the libraries that tenferro is measured beside."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar, get_args

from ..catalog.config import VendorLibrary
from ..catalog.operations import family_files
from ..model.code import code_fingerprint
from ..model.fingerprint import source_files
from ..model.places import PYTHON_WORKER
from ..model.task import Device
from .environments import Environment, pinned, this_platform

Needs = TypeVar("Needs", covariant=True)

_VENDORS = get_args(VendorLibrary)
_USUAL_BLAS = {"linux-64": "mkl", "osx-arm64": "accelerate"}
_CUDA_ENVIRONMENTS = {"pytorch": "pytorch-cuda", "jax": "jax-cuda", "cutlass": "cuda-cutlass"}
_XLA_KEEPS_ITS_CPUS = {"HWLOC_THISSYSTEM": "0"}
"""Otherwise it binds its threads, through hwloc, to all of the card's NUMA node."""


@dataclass(frozen=True)
class LibraryWorker(Generic[Needs]):
    """Known before anything is installed."""

    needs: Needs
    """What must be installed first. Its key stands for the library's content."""
    command: tuple[str, ...]
    shown_command: tuple[str, ...]
    """For the stored run, where the real one would be full of this machine's paths."""
    code: dict[str, str]
    """The fingerprints of the worker's own files."""
    families: Collection[str] = ()
    """Those of the files that hold one family each."""
    env: Mapping[str, str] = field(default_factory=dict)


def python_worker(
    library: str, device: Device, blas: str | None, python: str | None
) -> LibraryWorker[Environment | None]:
    """`python` is an interpreter of the user's, which has the library already."""
    environment, own = None, f"on_{library.replace('-', '_')}"
    if python is None and device == "cuda":
        environment = pinned(_CUDA_ENVIRONMENTS.get(library, "cuda-vendors"))
    elif python is None:
        blas = blas or _USUAL_BLAS.get(this_platform(), "openblas")
        environment = pinned(f"pytorch-{blas}" if library == "pytorch" else library)
    interpreter = str(environment.python if environment else python)
    code = worker_code(PYTHON_WORKER, own)
    if library not in _VENDORS:
        del code["with_cupy.py"]
    return LibraryWorker(
        needs=environment,
        command=(interpreter, "-s", str(PYTHON_WORKER / "worker.py"), library),
        shown_command=("python", "worker.py", library),
        code=code,
        families=family_files(code, f"{own}/families"),
        env=_XLA_KEEPS_ITS_CPUS if (library, device) == ("jax", "cuda") else {},
    )


def worker_code(worker: Path, own: str) -> dict[str, str]:
    """The fingerprints of the files that all libraries share, and of one library's own folder."""
    names = (path.relative_to(worker).as_posix() for path in source_files(worker))
    used = (name for name in names if "/" not in name or name.startswith(f"{own}/"))
    return {name: code_fingerprint(worker / name) for name in used}
