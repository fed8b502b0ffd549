"""An einsum along a given path. A pair names two of the operands left, and its result goes last."""

import math
import string
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...model.task import Input
from . import Array, Cost

_Path = list[list[int]]
_COMPUTE_BOUND = 2
"""Above so many flops a byte, the arithmetic is the better measure of a contraction."""


def contract(*operands: Array, subscripts: str, path: _Path) -> list[Array]:
    live = list(operands)
    for places, terms, kept in _steps(subscripts, path):
        # NumPy has only 52 labels, so each step gets its own.
        labels = dict.fromkeys("".join(terms))
        letters = dict(zip(map(ord, labels), string.ascii_letters, strict=False))
        step = f"{','.join(terms)}->{kept}".translate(letters)
        live.append(np.einsum(step, *(live.pop(place) for place in places), optimize=True))
    return live


def _steps(subscripts: str, path: _Path) -> Iterator[tuple[list[int], list[str], str]]:
    """Each step's places from the highest down, their labels, and the labels of its result."""
    inputs, output = subscripts.split("->")
    live = inputs.split(",")
    uses = Counter(inputs + output)
    for pair in path or [[0]]:
        places = sorted(pair, reverse=True)
        terms = [live.pop(place) for place in places]
        uses.subtract("".join(terms))
        kept = "".join(label for label in dict.fromkeys("".join(terms)) if uses[label])
        live.append(kept if live else output)
        uses.update(kept)
        yield places, terms, live[-1]


def _cost(*operands: Input, subscripts: str, path: _Path) -> Cost:
    pairs = zip(subscripts.split("->")[0].split(","), operands, strict=True)
    extents = {k: n for term, operand in pairs for k, n in zip(term, operand.shape, strict=True)}

    def size(labels: str) -> int:
        return math.prod(extents[label] for label in set(labels))

    flops = moved = alive = peak = 0
    for _, terms, kept in _steps(subscripts, path):
        work, read = size("".join(terms)), sum(map(size, terms))
        flops += work * (2 if work > size(kept) else 1)
        moved += read + size(kept)
        peak = max(peak, alive + size(kept))
        alive += size(kept) - read
    item = operands[0].item_bytes
    flops *= 4 if operands[0].is_complex else 1
    working_bytes = peak * item + sum(operand.bytes for operand in operands)
    if flops > _COMPUTE_BOUND * moved * item:
        return Cost(flops=flops, working_bytes=working_bytes)
    return Cost(traffic_bytes=moved * item, working_bytes=working_bytes)


COSTS = {"contract": _cost}
