"""Where the sources of two commits differ."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from functools import cache

from ..sources.sources import Resolved
from .causes import Edits, Frame

_Lines = tuple[Collection[int], Collection[int]]


def edits_of(sides: Sequence[Resolved], moved: Collection[str]) -> Edits:
    """`moved` are the crates whose versions differ. Nothing is known of a release's edits."""
    if any(side.source.release for side in sides):
        return lambda _: None
    trees = [side.tree() for side in sides]
    before, after = (tree.files() for tree in trees)
    crates = {name.replace("-", "_") for name in moved}

    @cache
    def lines_of(file: str) -> _Lines:
        old, new = (
            tree.read(own[file]).splitlines() if file in own else []
            for tree, own in zip(trees, (before, after), strict=True)
        )
        steps = [
            step for step in SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal"
        ]
        return (
            {line + 1 for _, start, end, _, _ in steps for line in range(start, end)},
            {line + 1 for _, _, _, start, end in steps for line in range(start, end)},
        )

    def edits(frame: Frame) -> _Lines | None:
        if frame.file in before or frame.file in after:
            return None if before.get(frame.file) == after.get(frame.file) else lines_of(frame.file)
        return None if crates.isdisjoint(re.findall(r"(\w+)::", frame.function)[:1]) else ((), ())

    return edits
