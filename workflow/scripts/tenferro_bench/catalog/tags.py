"""oneDNN's tags, which say how a tensor lies in memory."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

_LETTERS = "abcdefghijkl"
_NAMED_AXES = ("ncdhw", "goidhw")


def letters(typed: str, rank: int) -> str:
    """A tag as oneDNN spells it: at four axes, nChw8c and aBx8b are both aBcd8b."""
    tag, axes, used = typed, _LETTERS[:rank], set(re.findall("[a-z]", typed.lower()))
    if "x" in used:
        rest = "".join(axis for axis in axes if axis not in used)
        tag = re.sub(rf"(?i)\d*(?![{axes}x])[a-l]", "", typed).replace("x", rest)
    elif used != set(axes) and (order := next((o for o in _NAMED_AXES if used <= set(o)), None)):
        names = "".join(sorted(used, key=order.index))
        plain = _LETTERS[: len(names)]
        tag = typed.translate(str.maketrans(names + names.upper(), plain + plain.upper()))
    outer, blocks = re.split(r"(?=\d)|$", tag, maxsplit=1)
    if not (
        sorted(outer.lower()) == list(axes)
        and re.fullmatch(r"([1-9]\d*[a-l])*", blocks)
        and {axis.lower() for axis in outer if axis.isupper()} == set(re.findall(r"\D", blocks))
    ):
        raise ValueError(f"{typed!r} is no tag of {rank} axes, such as abx, axb or aBx16b")
    return tag


def _digits(shape: Sequence[int], tag: str) -> list[tuple[int, int, int]]:
    """Memory as a row-major array. Each of its axes is a logical axis, a step and an extent."""
    steps, digits = [1] * len(shape), []
    for block, letter in reversed(re.findall(r"(\d*)(\D)", tag.lower())):
        axis = _LETTERS.index(letter)
        extent = int(block or -(-shape[axis] // steps[axis]))
        digits.append((axis, steps[axis], extent))
        steps[axis] *= extent
    return digits[::-1]


def memory_size(shape: Sequence[int], tag: str) -> int:
    return math.prod(extent for *_, extent in _digits(shape, tag))


def transposition(shape: Sequence[int], tags: Sequence[str]) -> list[list[int]] | None:
    """There is none if a layout has padding, or if the blocks of the two do not nest."""
    if any(memory_size(shape, tag) != math.prod(shape) for tag in tags):
        return None
    sides = [_digits(shape, tag) for tag in tags]

    def pieces(digits: list[tuple[int, int, int]]) -> Iterator[tuple[int, int, int]]:
        for axis, step, extent in digits:
            cuts = {s for a, s, _ in sides[0] + sides[1] if a == axis and step <= s < step * extent}
            for high, low in pairwise(sorted(cuts | {step * extent}, reverse=True)):
                yield axis, low, high // low

    source, destination = (list(pieces(digits)) for digits in sides)
    if math.prod(extents := [extent for *_, extent in source]) != math.prod(shape):
        return None
    return [extents, list(map(source.index, destination))] if source else [[1], [0]]
