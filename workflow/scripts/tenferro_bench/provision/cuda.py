"""How tenferro's worker finds the CUDA libraries, which it loads at run time, and its kernels."""

from ..model.places import cache
from .environments import Environment

KERNEL_CACHE = "TENFERRO_CUDA_ARTIFACT_CACHE"
"""Without it, each case of each round would first compile its kernels for a minute or two."""

_NAMED_LIBRARIES = {
    "TENFERRO_CUBLAS_PATH": "libcublas.so.12",
    "TENFERRO_CUSOLVER_PATH": "libcusolver.so.11",
    "TENFERRO_CUTENSOR_PATH": "libcutensor.so.2",
}
"""Unless it is told, tenferro takes the system's cuTENSOR, and CUDA 13's cuSOLVER, before these."""


def worker_paths(libraries: Environment | None) -> dict[str, str]:
    """With no pinned libraries, it finds the machine's own."""
    kernels = {KERNEL_CACHE: str(cache() / "kernels")}
    if not libraries:
        return kernels
    folder = libraries.prefix / "lib"
    named = {variable: str(folder / file) for variable, file in _NAMED_LIBRARIES.items()}
    return {"LD_LIBRARY_PATH": str(folder), **named, **kernels}
