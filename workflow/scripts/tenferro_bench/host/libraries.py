"""The versions of the BLAS and OpenMP libraries that a worker has loaded."""

import json
import mmap
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

OPENMP = re.compile(r"lib[gi]?omp")
_BANNERS = {
    "OpenBLAS": rb"OpenBLAS (\d+\.\d+\.\d+)",
    "MKL": rb"Math Kernel Library Version (\d{4}\.\d+)",
    "Intel OpenMP": rb"Intel\(R\) OMP version: ([\d.]+)",
}


def describe(libraries: Iterable[Path]) -> tuple[str, ...]:
    """Such as `mkl 2026.1.0`. A library of several files comes once."""
    found = (_package_of(path) or _banner_of(path) or path.name for path in libraries)
    return tuple(sorted(set(found)))


def _package_of(library: Path) -> str | None:
    """In a conda environment, the package that brought it."""
    own = f"{library.parent.name}/{library.name}"
    for record in library.parent.parent.glob("conda-meta/*.json"):
        if own.encode() in (text := record.read_bytes()):
            package = json.loads(text)
            if own in package.get("files", ()):
                return f"{package['name']} {package['version']}"
    return None


def _banner_of(library: Path) -> str | None:
    with (
        suppress(OSError, ValueError),
        library.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        for name, banner in _BANNERS.items():
            if found := re.search(banner, content):
                return f"{name} {found[1].decode()}"
    return None
