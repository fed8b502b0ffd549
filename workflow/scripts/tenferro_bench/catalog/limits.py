"""How much a user's file may hold. config/README.md states these."""

from pathlib import Path

import yaml

from ..model.base import UserError

MOST_YAML_BYTES = 1 << 20
MOST_JSON_BYTES = 32 << 20
DEEPEST_YAML = 32
DEEPEST_JSON = 500
"""A contraction tree takes two levels a step."""
MOST_VALUES = 1_000_000
MOST_CASES = 20_000
MOST_CHARACTERS = 32_000_000
"""Of a file with each alias written out, and of a suite with each name filled in."""
MOST_SECONDS = 1_000_000
MOST_BATCHES = 100_000
MOST_BATCH_NS = 60_000_000_000
MOST_CALLS = 1_000_000_000


def read_at_most(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    if len(content) > most:
        raise UserError(f"{path}: the limit on such a file's size is {most >> 20} MiB")
    return content


def check_yaml(content: bytes) -> None:
    """Before anything is built: deep nesting overflows libyaml's stack, and aliases multiply."""
    values, sizes = 0, dict[str | None, tuple[int, int]]()
    # Per open collection: its anchor, and the count of values and the greatest depth before it.
    enclosing: list[tuple[str | None, int, int]] = []
    deepest = 0
    for event in yaml.parse(content, yaml.CSafeLoader):
        problem = None
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append((event.anchor, values, deepest))
            deepest = len(enclosing)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, deepest_before = enclosing.pop()
            sizes[anchor] = values - before, deepest - len(enclosing)
            deepest = max(deepest, deepest_before)
        elif isinstance(event, yaml.AliasEvent):
            size, depth = sizes.get(event.anchor, (0, 0))
            values, deepest = values + size, max(deepest, len(enclosing) + depth)
            if any(anchor == event.anchor for anchor, *_ in enclosing):
                problem = f"*{event.anchor} would hold itself"
        elif isinstance(event, yaml.ScalarEvent):  # A long text counts as several values.
            sizes[event.anchor] = len(event.value) * MOST_VALUES // MOST_CHARACTERS, 0
            values += sizes[event.anchor][0]
        values += 1
        if deepest > DEEPEST_YAML:
            problem = f"the limit on nesting is {DEEPEST_YAML} levels"
        if values > MOST_VALUES:
            most = f"{MOST_VALUES:,} values or {MOST_CHARACTERS:,} characters"
            problem = f"the limit is {most}, with each alias written out"
        if problem:
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def json_depth(content: object) -> int:
    depth, level = 0, [content]
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [x for each in level for x in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth
