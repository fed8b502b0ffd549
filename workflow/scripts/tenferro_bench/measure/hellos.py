"""Starts a spec's worker, to learn whether what is stored for it is still current."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ..model.base import Unavailable
from ..model.public import public_hello
from ..model.run import Hello
from ..store.comparisons import StoredPairs, find_pairs
from .process import RowFailed, hello_of
from .specs import CompareSpec, WorkerSpec


def hello_now(spec: WorkerSpec) -> Hello | None:
    """None if the worker does not answer, or belongs on a cluster's node."""
    if not (spec.machine.failure or spec.machine.node):
        with suppress(RowFailed, Unavailable):
            return public_hello(hello_of(spec.launch()), spec.secrets)
    return None


def hello_check(workers: Sequence[WorkerSpec]) -> Callable[[Sequence[Hello | None]], bool]:
    """Returns a test of whether stored hellos are still those that these workers give.

    Only the workers whose keys cannot show a change are asked.
    """
    now = {index: hello_now(each) for index, each in enumerate(workers) if each.trust == "hello"}
    return lambda then: all(hello and hello == then[index] for index, hello in now.items())


def current_pairs(spec: CompareSpec) -> list[StoredPairs]:
    """A comparison is one family of tests, so it is reused whole or not at all."""
    found = find_pairs(spec.key, spec.after)
    if not (found and found[-1].settled):  # An older pass must not hide the newest failure.
        return []
    is_current = hello_check(spec.workers)
    return [each for each in found if each.settled and is_current(each.hellos)]
