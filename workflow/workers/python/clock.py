"""The one timing loop of every Python worker."""

import gc
from collections.abc import Callable, Sequence
from itertools import repeat
from time import perf_counter_ns
from typing import Any, NamedTuple

Call = Callable[..., Any]


class Queue(NamedTuple):
    """How to reach a device that works on while the host goes ahead."""

    submit: Call
    """The case's call, with no wait."""
    wait: Callable[[Any], object]
    """Returns once these results are ready."""


def synchronised(submit: Call, synchronise: Callable[[], object]) -> tuple[Call, Queue]:
    """The call and its queue, for a library that can await its whole device."""

    def finished(*inputs: Any) -> Any:
        outputs = submit(*inputs)
        synchronise()
        return outputs

    return finished, Queue(submit, lambda _: synchronise())


class Case:
    def __init__(
        self,
        call: Call,
        inputs: Sequence[Any],
        reset: Callable[[], object] = lambda: None,
        queue: Queue | None = None,
    ) -> None:
        """`call` must not return before its work is done."""
        self.call, self.inputs, self._reset, self._queue = call, tuple(inputs), reset, queue
        self.held: list[Any] = []
        # Written out for this many inputs, so that a call costs what it does in anyone's code.
        names = ", ".join(f"input{index}" for index in range(len(inputs)))
        self._loop = eval(f"lambda call, steps, {names}: [call({names}) for _ in steps]")

    def time(
        self, calls: int, hold: int, warm: int = 0, lap: int = 0, *, throughput: bool = False
    ) -> list[int]:
        """The time of each `lap` calls, or else of all."""
        queue, lap = self._queue if throughput else None, lap or calls
        # A collection would charge one call for the garbage of many, as timeit also holds.
        gc.disable()
        try:
            self._batch(warm, hold, queue)
            return [self._batch(min(lap, calls - at), hold, queue) for at in range(0, calls, lap)]
        finally:
            gc.enable()

    def _batch(self, calls: int, hold: int, queue: Queue | None) -> int:
        return sum(self._interval(min(hold, calls - done), queue) for done in range(0, calls, hold))

    def _interval(self, calls: int, queue: Queue | None) -> int:
        self.held = []
        renewed = self._reset()
        if self._queue:
            self._queue.wait(renewed)
        arguments = queue.submit if queue else self.call, repeat(None, calls), *self.inputs
        start = perf_counter_ns()
        self.held = self._loop(*arguments)
        if queue:
            queue.wait(self.held)
        return perf_counter_ns() - start
