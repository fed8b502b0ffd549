"""What each of our processes does first."""

import atexit
import gc
import os

import platformdirs


def prepare() -> None:
    # Imports make many objects and little garbage. Searching them is a quarter of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Matplotlib would make a folder among the user's settings, and read their style from it.
    os.environ.setdefault("MPLCONFIGDIR", str(platformdirs.user_cache_path("matplotlib")))
