"""A clock on which sleeping takes no real time. The harness and its scripted workers share it."""

import mmap
import time
from contextlib import contextmanager

FILE = "clock"


class FakeClock:
    """Stands in for the module `time`. It runs with the real clock, and each sleep moves it on."""

    def __init__(self, path):
        with path.open("r+b") as file:
            self._slept_ns = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")

    @classmethod
    @contextmanager
    def shared(cls, folder):
        """While the block lasts, a scripted worker whose script is in the folder uses it too."""
        (folder / FILE).write_bytes(bytes(8))
        try:
            yield cls(folder / FILE)
        finally:
            (folder / FILE).unlink()

    def sleep(self, seconds):
        self._slept_ns[0] += round(seconds * 1e9)

    def perf_counter_ns(self):
        return time.perf_counter_ns() + self._slept_ns[0]

    def perf_counter(self):
        return self.perf_counter_ns() / 1e9

    monotonic = perf_counter

    def __getattr__(self, name):
        return getattr(time, name)
