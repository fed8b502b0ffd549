"""Removes hidden values from a program's output, however the program spelt them."""

import base64
import html
import json
import re
import shlex
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, partial
from urllib.parse import quote, quote_plus

SHORTEST = 6
"""A shorter value, such as `1` or `true`, would match all over an ordinary message."""
_PIECE = 12
"""A program may cut a value short, or part it into lines. So much of one is hidden too."""
_PASSWORD = re.compile(r"(?i)(?:://[^:/@]*:|(?:key|pass\w*|pwd|secret|token)=)([^@&;\s]+)")
"""Within a value such as a URL. A program may name it by itself."""
_RUST_ESCAPES = {"\0": "\\0", "\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\"}


def _as_rust_debugs(text: str) -> str:
    escaped = (_RUST_ESCAPES.get(c, c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in text)
    return "".join(escaped)


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="replace")


_QUOTINGS: tuple[Callable[[str], str], ...] = (
    str,
    _as_rust_debugs,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: repr(text)[1:-1],
    lambda text: repr(f'{text}"')[1:-2],  # Within a longer text, Python may choose other quotes.
    lambda text: ascii(text)[1:-1],
    lambda text: repr(_as_bytes(text))[2:-1],
    lambda text: shlex.quote(f"{text} ")[1:-2],
    html.escape,
    lambda text: _as_bytes(text).decode("latin-1"),
    lambda text: quote(_as_bytes(text)),
    lambda text: quote(_as_bytes(text), safe=""),
    lambda text: quote_plus(_as_bytes(text)),
    lambda text: " ".join(text.split()),
)
"""A message that quotes another message has two of these."""


def _spellings(value: str) -> set[str]:
    once = {spell(value) for spell in _QUOTINGS}
    raw = _as_bytes(value)
    # Base64 spells a value in one of three ways, by what comes before it.
    whole = (raw[skip : len(raw) - (len(raw) - skip) % 3] for skip in range(3))
    encoded = {raw.hex(), str(list(raw))[1:-1], *(base64.b64encode(w).decode() for w in whole)}
    return {spell(each) for each in once for spell in _QUOTINGS} | encoded


@cache
def _wholes_of(value: str) -> frozenset[str]:
    spelt = (each for own in {value, *_PASSWORD.findall(value)} for each in _spellings(own))
    return frozenset(_folded(each) for each in spelt if len(each) >= SHORTEST)


@cache
def _pieces_of(value: str) -> frozenset[str]:
    """Without those of a sentence or a path, which other texts share."""
    words = (word for whole in _wholes_of(value) for word in whole.split())
    pieces = (word[at : at + _PIECE] for word in words for at in range(len(word) - _PIECE + 1))
    return frozenset(piece for piece in pieces if not (value.startswith("/") and "/" in piece))


def _folded(text: str) -> str:
    """In lower case, with each character in its place."""
    return "".join(c.lower()[0] for c in text)


def without(values: Collection[str], text: str, tidy: Callable[[str], str] = str) -> str:
    """`tidy` gets the text once the whole values are out of it, since it could change one."""
    if len(text) < SHORTEST or not values:
        return tidy(text)
    text = re.sub(r"[\w+/-]{8,}=*", partial(_unless_it_decodes_to, values), text, flags=re.A)
    text = tidy(_blanked(text, (mark for value in values for mark in _wholes_of(value))))
    return _blanked(text, (mark for value in values for mark in _pieces_of(value)))


def _unless_it_decodes_to(values: Collection[str], word: re.Match[str]) -> str:
    """In base64, too little of a short value is spelt in one way."""
    with suppress(ValueError):
        raw = base64.urlsafe_b64decode(f"{word[0]}==")
        if any(_as_bytes(value) in raw for value in values):
            return "<hidden>"
    return word[0]


def _blanked(text: str, marks: Iterable[str]) -> str:
    folded, hidden = _folded(text), bytearray(len(text))
    for mark in marks:
        at = folded.find(mark)
        while at >= 0:
            hidden[at : at + len(mark)] = b"\1" * len(mark)
            at = folded.find(mark, at + 1)
    runs = re.finditer(b"\0+|\1+", hidden)
    return "".join("<hidden>" if run[0][0] else text[run.start() : run.end()] for run in runs)
