"""Shares work with one forked process. More would be faster, and each would copy the history."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ..model.base import Stop

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_PROCESS = 50


def in_halves(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """As `map`. The work may write files, but any change that it makes in memory may be lost."""
    if len(items) < _WORTH_A_PROCESS:
        return list(map(work, items))
    context, half = multiprocessing.get_context("fork"), len(items) // 2
    ours, theirs = context.Pipe(duplex=False)

    def second_half() -> None:
        ours.close()  # Or it would wait for ever to answer a parent that was killed.
        try:
            answer: object = list(map(work, items[half:]))
        except Exception as error:
            answer = error
        with suppress(BrokenPipeError):
            theirs.send(answer)

    helper = context.Process(target=second_half)
    helper.start()
    theirs.close()
    try:
        first, second = list(map(work, items[:half])), ours.recv()
    except EOFError:
        raise Stop("the site's second process was killed; is memory short?") from None
    finally:
        helper.kill()
        helper.join()
        ours.close()
    if isinstance(second, Exception):
        raise second
    return [*first, *second]
