"""How long a run has left, from what was expected and how the job has gone so far."""

import time
from collections.abc import Iterable, Mapping

from ..model.durations import about
from ..model.task import RowKey

_TRUST_S = 10
"""The job's own pace counts as much as the estimate once this much time has passed."""


class Countdown:
    def __init__(self, expected_s: Mapping[RowKey, float], later_s: float) -> None:
        """`later_s` is for the jobs after this one."""
        self._expected_s, self._later_s = expected_s, later_s
        self._total_s, self._done_s = sum(expected_s.values()), 0.0
        self._started = time.monotonic()

    def after(self, keys: Iterable[RowKey], share: float) -> str:
        """What to say once this share of these rows' work is done."""
        self._done_s += share * sum(self._expected_s[key] for key in keys)
        pace = (time.monotonic() - self._started + _TRUST_S) / (self._done_s + _TRUST_S)
        return f"{about(pace * max(0, self._total_s - self._done_s) + self._later_s)} left"
