"""What the families' tables of operations are made of."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn


class Unsupported(Exception):
    """The library lacks this, on any machine."""


class Unavailable(Exception):
    """This machine lacks what the library needs."""


@dataclass(frozen=True)
class Prepared:
    call: Callable[..., Any]
    arguments: Sequence[Any] | None = None
    """If they are not the case's inputs."""
    reset: Callable[[], object] | None = None
    """Runs before each clock interval. Only a call that has one may write into a destination."""
    collect: Callable[[Any], Any] = lambda result: result
    """Turns a call's result into the protocol's outputs, after the clock."""
    note: str = ""
    """What the row should say, if the call does other work than the other libraries' calls."""


def column_major(shape: Sequence[int]) -> list[int]:
    """The strides, in elements."""
    return [math.prod(shape[:axis]) for axis in range(len(shape))]


def lacking(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise Unsupported(reason)

    return refuse


def is_spelt(spelling: str | None, slower: str) -> bool:
    """Whether a case asks for the operation's slower spelling, which has this name."""
    if spelling not in (None, slower):
        raise Unsupported(f"the spelling {spelling}")
    return spelling == slower


def namesakes(module: Any, names: str) -> dict[str, Callable[..., Any]]:
    """Entries for the operations that are a function of the same name, with no parameters."""

    def entry(call: Callable[..., Any]) -> Callable[..., Any]:
        return lambda _: call

    return {name: entry(getattr(module, name)) for name in names.split()}
