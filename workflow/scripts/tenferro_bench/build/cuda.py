"""How tenferro's worker finds the CUDA libraries, which it loads at run time, and its kernels."""

import os
from contextlib import suppress
from pathlib import Path

from ..model.fingerprint import fingerprint
from ..model.places import cache
from .environments import Environment

KERNEL_CACHE = "TENFERRO_CUDA_ARTIFACT_CACHE"
"""Without it, each case of each round would first compile its kernels for a minute or two."""
NO_DRIVER_CACHE = {"CUDA_CACHE_DISABLE": "1"}
"""The driver keeps kernels under HOME too, and from CUDA 12.9 NVRTC looks there."""

_DRIVER = ("libcuda.so*", "libnvidia-*.so*")

_NAMED_LIBRARIES = {
    "TENFERRO_CUBLAS_PATH": "libcublas.so.12",
    "TENFERRO_CUSOLVER_PATH": "libcusolver.so.11",
    "TENFERRO_CUTENSOR_PATH": "libcutensor.so.2",
}
"""Unless it is told, tenferro takes the system's cuTENSOR, and CUDA 13's cuSOLVER, before these."""


def worker_paths(libraries: Environment | None) -> dict[str, str]:
    """With no pinned libraries, it finds the machine's own."""
    kernels = {KERNEL_CACHE: str(cache() / "kernels" / fingerprint(libraries))}
    if not libraries:
        return kernels
    folder = libraries.prefix / "lib"
    named = {variable: str(folder / file) for variable, file in _NAMED_LIBRARIES.items()}
    return {"LD_LIBRARY_PATH": str(folder), **named, **kernels}


def only_the_driver(search_path: str) -> str:
    """A folder with the driver's libraries from the user's search path, and none of the others.

    `module load cuda` puts both on it, and its cuBLAS would take the place of the pinned one.
    """
    folders = [Path(folder) for folder in search_path.split(os.pathsep) if folder]
    found = {
        path.name: path.absolute()
        for folder in reversed(folders)
        for pattern in _DRIVER
        for path in folder.glob(pattern)
        if folder.name != "stubs"
    }
    own = cache() / "drivers" / fingerprint(sorted(map(str, found.values())))
    own.mkdir(parents=True, exist_ok=True)
    for name, path in found.items():
        with suppress(FileExistsError):
            (own / name).symlink_to(path)
    return str(own)
