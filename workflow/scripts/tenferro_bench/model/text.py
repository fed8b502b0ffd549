"""Numbers and users' words as they appear in a report."""

import math
import os
import shlex
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from .base import printable

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

NOTHING = "—"

_UNITS = (("s", 1e9), ("ms", 1e6), ("µs", 1e3))


def number(value: float) -> str:
    """At least four significant digits, and no exponent."""
    if value == 0:
        return "0"
    return f"{value:.{max(0, 3 - math.floor(math.log10(abs(value))))}f}"


def ratio(value: float) -> str:
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def ratio_within(value: float, interval: tuple[float, float] | None) -> str:
    return f"{ratio(value)} ({'–'.join(map(ratio, interval)) if interval else 'no interval'})"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


def change_range(interval: tuple[float, float]) -> str:
    return " to ".join(map(change, interval))


def change_within(ratio: float, interval: tuple[float, float]) -> str:
    return f"{change(ratio)} ({change_range(interval)})"


def counted(count: int | Sequence[int], noun: str) -> str:
    """Such as "1 row", "3 batches" or "1, 2 and 4 threads"."""
    counts = [count] if isinstance(count, int) else list(count)
    ending = "" if counts == [1] else "es" if noun.endswith("ch") else "s"
    listed = " and ".join(map(str, counts)).replace(" and", ",", max(len(counts) - 2, 0))
    return f"{listed} {noun}{ending}"


def threads_label(threads: int) -> str:
    return counted(threads, "thread")


def round_duration(ns: float) -> str:
    """For an axis, with no trailing zeros."""
    unit, scale = _unit(ns)
    return f"{float(number(ns / scale)):g} {unit}"


def duration(ns: float) -> str:
    unit, scale = _unit(ns)
    return f"{number(ns / scale)} {unit}"


def duration_range(low_ns: float, high_ns: float) -> str:
    unit, scale = _unit(low_ns)
    return f"{number(low_ns / scale)}–{number(high_ns / scale)} {unit}"


def _unit(ns: float) -> tuple[str, float]:
    return next(((unit, scale) for unit, scale in _UNITS if ns >= scale), ("ns", 1))


def one_line(text: str) -> str:
    """For a terminal, where a line is one item and control characters would act."""
    return printable(text).replace("\r", "\\r").replace("\n", "\\n")


def shell_line(words: Iterable[str]) -> str:
    """One line for bash or zsh, with no character that a terminal would act on."""

    def quoted(word: str) -> str:
        if one_line(word) == word:
            return shlex.quote(word)
        escaped = (
            chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(word)
        )
        return f"$'{''.join(escaped)}'"

    return " ".join(map(quoted, words))


def distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))


def grouped(values: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """The groups and their members keep their order."""
    groups: dict[Key, list[T]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups


def some(names: Sequence[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def rate(per_second: float, unit: str) -> str:
    """Such as "1.250 GB/s"."""
    prefixes = (("G", 1e9), ("M", 1e6), ("k", 1e3))
    prefix, scale = next((each for each in prefixes if per_second >= each[1]), ("", 1))
    symbol = {"bits": "bit", "bytes": "B", "elements": "elem"}[unit]
    return f"{number(per_second / scale)} {prefix}{symbol}/s"
