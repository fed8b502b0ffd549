"""Waits for a quiet core, within a limit on the job's total waiting time."""

from collections.abc import Iterator
from contextlib import contextmanager

from .. import console
from ..analysis.quiet import is_quiet
from ..model.run import Probes
from ..model.stopwatch import Stopwatch
from .probe import Probe

_WORTH_SAYING_S = 5


class Core:
    def __init__(self, probe: Probe, wait_s: float) -> None:
        self.probe = probe
        self._wait_s, self._waited_s = wait_s, 0.0
        self._waiting: Stopwatch | None = None
        self._said = False

    @property
    def may_wait(self) -> bool:
        return self.waited_s < self._wait_s

    def is_quiet(self, probes: Probes) -> bool:
        return is_quiet(probes, self.probe.best_ns)

    def wait(self, last_ns: int | None = None) -> int:
        """Returns the probe's time once it is quiet, or once no more waiting is allowed.

        `last_ns` is a probe time that was only just read. The wait never sleeps, since an idle CPU
        slows down.
        """
        ns = last_ns or self.probe.read()
        with self.as_waiting():
            while not self.is_quiet((ns, ns)) and self.may_wait:
                if not self._said and self.waited_s > _WORTH_SAYING_S:
                    self._said = True
                    console.say(f"Waiting for a quiet core, for at most {self._wait_s:g} s in all")
                ns = self.probe.read()
        return ns

    @contextmanager
    def as_waiting(self) -> Iterator[None]:
        """Counts the block's time as waiting, as when disturbed work is repeated."""
        if self._waiting:
            yield
            return
        self._waiting = Stopwatch()
        try:
            yield
        finally:
            self._waited_s, self._waiting = self.waited_s, None

    @property
    def waited_s(self) -> float:
        return self._waited_s + (self._waiting.seconds() if self._waiting else 0)
