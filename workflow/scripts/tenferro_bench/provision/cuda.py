"""How tenferro's worker finds the CUDA libraries, which it loads at run time."""

from .environments import Environment

_NAMED_LIBRARIES = {
    "TENFERRO_CUBLAS_PATH": "libcublas.so.12",
    "TENFERRO_CUSOLVER_PATH": "libcusolver.so.11",
    "TENFERRO_CUTENSOR_PATH": "libcutensor.so.2",
}
"""Unless it is told, tenferro takes the system's cuTENSOR, and CUDA 13's cuSOLVER, before these."""


def library_paths(libraries: Environment) -> dict[str, str]:
    folder = libraries.prefix / "lib"
    named = {variable: str(folder / file) for variable, file in _NAMED_LIBRARIES.items()}
    return {"LD_LIBRARY_PATH": str(folder), **named}
