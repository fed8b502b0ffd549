"""Shares work between two processes."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from ...host.children import end_with_the_parent

T = TypeVar("T")
R = TypeVar("R")

_WORTH_PROCESSES = 100
_inherited: list[tuple[Callable[[Any], Any], Sequence[Any]]] = []
"""A fork has the work and its items already, so only the results are pickled."""


def map_in_processes(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The work may write files, but any change that it makes in memory may be lost."""
    if len(items) < _WORTH_PROCESSES:
        return list(map(work, items))
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(2, fork, _start, (work, items)) as pool:
        return list(pool.map(_do, range(len(items)), chunksize=1 + len(items) // 100))


def _start(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    _inherited.append((work, items))
    # This process would otherwise outlive a parent that was killed, and keep the host's lock.
    end_with_the_parent()


def _do(index: int) -> Any:
    work, items = _inherited[0]
    return work(items[index])
