"""Time that leaves out pauses, such as from Ctrl-Z or a cluster's suspending a job."""

import signal
import time

_pauses = 0


def watch_for_pauses() -> None:
    signal.signal(signal.SIGCONT, note_pause)


def note_pause(*_: object) -> None:
    global _pauses
    _pauses += 1


def pauses() -> int:
    return _pauses


class Stopwatch:
    """A process learns only of a pause's end, so all time since the last reading is left out."""

    def __init__(self) -> None:
        self._seconds, self._pauses, self._last = 0.0, _pauses, time.monotonic()

    def seconds(self) -> float:
        before, now = _pauses, time.monotonic()
        if _pauses == self._pauses:
            self._seconds += now - self._last
        self._pauses, self._last = before, now
        return self._seconds
