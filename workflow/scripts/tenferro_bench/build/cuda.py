"""How tenferro's worker finds the CUDA libraries, which it loads at run time, and its kernels."""

import os
import sys
from collections.abc import Mapping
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

_MAJORS = (12, 13)
_SEARCHED = ("nvidia/*/lib", "cutensor/lib")
"""Where NVIDIA's wheels keep their libraries, below a folder of packages."""
_TOOLKITS = ("/usr/local/cuda/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64")

_VARIABLES = {
    "cuBLAS": "TENFERRO_CUBLAS_PATH",
    "cuSOLVER": "TENFERRO_CUSOLVER_PATH",
    "cuTENSOR": "TENFERRO_CUTENSOR_PATH",
}
"""Unless it is told, tenferro mixes the system's libraries with these, and CUDA 12 with 13."""


def _files_of(major: int) -> dict[str, str]:
    return {
        "NVRTC": f"libnvrtc.so.{major}",
        "cuBLAS": f"libcublas.so.{major}",
        "cuSOLVER": f"libcusolver.so.{major - 1}",
        "cuTENSOR": "libcutensor.so.2",
    }


def worker_paths(libraries: Environment | None) -> dict[str, str]:
    """With no pinned libraries, it takes those that this interpreter would."""
    if libraries:
        folders = [libraries.prefix / "lib"]
        found = {name: folders[0] / file for name, file in _files_of(12).items()}
    else:
        found = _own_libraries()
        folders = [*_folders_of_wheels(), *(path.parent for path in found.values())]
        if nvrtc := found.get("NVRTC"):
            # It has no variable. tenferro tries this name first, and never that of CUDA 13.
            folders.insert(0, _folder_of_links({"libnvrtc.so": nvrtc}))
    paths = {_VARIABLES[name]: str(path) for name, path in found.items() if name in _VARIABLES}
    if folders:
        paths["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, dict.fromkeys(folders)))
    return paths | {KERNEL_CACHE: str(cache() / "kernels" / fingerprint(libraries))}


def missing_libraries() -> list[str]:
    """Those that a standalone run does not find for tenferro."""
    found = _own_libraries()
    return [name for name in _files_of(12) if name not in found]


def _own_libraries() -> dict[str, Path]:
    """The wheels', or else a conda environment's or a toolkit's. All are of one version of CUDA."""
    toolkits = filter(None, map(os.environ.get, ("CUDA_PATH", "CUDA_HOME")))
    others = [
        f"{sys.prefix}/lib",
        *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep),
        *(f"{toolkit}/lib64" for toolkit in toolkits),
        *_TOOLKITS,
    ]
    folders = [*_folders_of_wheels(), *(Path(each).absolute() for each in others if each)]
    versions = (m for f in folders for m in _MAJORS if (f / _files_of(m)["NVRTC"]).exists())
    major = next(versions, _MAJORS[0])
    folders += (Path(each, "libcutensor", str(major)) for each in _TOOLKITS)
    return {
        name: folder / file
        for name, file in _files_of(major).items()
        for folder in reversed(folders)
        if (folder / file).exists()
    }


def _folders_of_wheels() -> list[Path]:
    places = (Path(each).absolute() for each in sys.path)
    return [found for place in places for each in _SEARCHED for found in sorted(place.glob(each))]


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
    return str(_folder_of_links(found))


def _folder_of_links(targets: Mapping[str, Path]) -> Path:
    own = cache() / "drivers" / fingerprint(sorted(map(str, targets.values())))
    own.mkdir(parents=True, exist_ok=True)
    for name, path in targets.items():
        with suppress(FileExistsError):
            (own / name).symlink_to(path)
    return own
