"""What each of our processes does first."""

import atexit
import gc
import os
import sys
import warnings
from pathlib import Path

import platformdirs

from . import crate
from .places import WORK, write_atomically

_FOR_OTHER_PROGRAMS = ("MATPLOTLIBRC", "PYTHONINSPECT", "PYTHONOPTIMIZE", "PYTHONWARNINGS")
"""The caller's values of these would reach our jobs."""


def prepare() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # The next file to be opened would take its number.
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    # Imports make many objects and little garbage. Collecting would take a quarter of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for name in _FOR_OTHER_PROGRAMS:
        os.environ.pop(name, None)
    if sys.warnoptions:  # They are about the caller's own programs.
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
    os.environ.setdefault("HOME", os.path.expanduser("~").replace("~", "/"))  # noqa: PTH111
    if not _can_make(platformdirs.user_cache_path()):
        _move_the_caches()
    # Matplotlib would make a folder among the user's settings, and read their style from it.
    os.environ.setdefault("MPLCONFIGDIR", str(platformdirs.user_cache_path("matplotlib")))
    os.environ["MPLBACKEND"] = "svg"  # A notebook sets one that only it has.


def _can_make(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _move_the_caches() -> None:
    """Puts our cache under work/, unless the user chose a place, and other tools' caches in it."""
    if not os.environ.get("TENFERRO_BENCH_CACHE"):
        with crate.entered(create=True):
            write_atomically(WORK / "cache/.gitignore", "*\n")
            os.environ["TENFERRO_BENCH_CACHE"] = str((WORK / "cache").absolute())
    os.environ["XDG_CACHE_HOME"] = str(
        Path(os.environ["TENFERRO_BENCH_CACHE"], "others").absolute()
    )
