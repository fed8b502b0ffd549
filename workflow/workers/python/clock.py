"""The one timing loop of every Python worker."""

import gc
from collections.abc import Callable, Sequence
from itertools import repeat
from time import perf_counter_ns
from typing import Any


class Case:
    def __init__(
        self, call: Callable[..., Any], inputs: Sequence[Any], reset: Callable[[], object]
    ) -> None:
        """`call` must not return before its work is done."""
        self.call, self.inputs, self._reset = call, tuple(inputs), reset
        self.held: list[Any] = []
        # Written out for this many inputs, so that a call costs what it does in anyone's code.
        names = ", ".join(f"input{index}" for index in range(len(inputs)))
        self._loop = eval(f"lambda call, steps, {names}: [call({names}) for _ in steps]")

    def time(self, calls: int, hold: int, warm: int = 0) -> int:
        # A collection would charge one call for the garbage of many, as timeit also holds.
        gc.disable()
        try:
            self._batch(warm, hold)
            return self._batch(calls, hold)
        finally:
            gc.enable()

    def _batch(self, calls: int, hold: int) -> int:
        return sum(self._interval(min(hold, calls - done)) for done in range(0, calls, hold))

    def _interval(self, calls: int) -> int:
        self.held = []
        self._reset()
        arguments = self.call, repeat(None, calls), *self.inputs
        start = perf_counter_ns()
        self.held = self._loop(*arguments)
        return perf_counter_ns() - start
