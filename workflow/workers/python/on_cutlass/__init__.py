"""CUTLASS's C++ kernels, which its Python interface writes, compiles with nvcc and launches."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prepared import Unavailable
from with_cupy import awaited, describe, open_device, place, use

__all__ = ["aside", "awaited", "cutlass", "describe", "hello", "open_device", "place", "use"]

_folder = TemporaryDirectory(prefix="cutlass-")


@contextmanager
def aside() -> Iterator[None]:
    """CUTLASS keeps its sources and its cache of kernels in the current folder."""
    with chdir(_folder.name):
        yield


# It looks for nvcc on the PATH, as nvcc does for the host's compiler.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.prefix, "bin")), *os.get_exec_path()])

with aside():
    import cutlass_cppgen as cutlass  # type: ignore[import-not-found]


def hello() -> dict[str, Any]:
    if not shutil.which("nvcc"):
        raise Unavailable("CUTLASS needs nvcc, beside this Python or on the PATH")
    provider = f"nvcc {cutlass.nvcc_version()}"
    return {"library": "cutlass", "version": cutlass.__version__, "provider": provider}
