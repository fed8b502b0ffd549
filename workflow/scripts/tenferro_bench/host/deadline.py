"""A time by which a command and all its jobs must end."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

_VARIABLE = "TENFERRO_BENCH_DEADLINE"


@contextmanager
def within(seconds: float) -> Iterator[None]:
    os.environ[_VARIABLE] = str(time.time() + seconds)
    try:
        yield
    finally:
        del os.environ[_VARIABLE]


def has_passed() -> bool:
    return time.time() > float(os.environ.get(_VARIABLE, "inf"))
