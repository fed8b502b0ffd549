"""Writes the project's own contraction tree beside this file."""

import json
from functools import reduce
from pathlib import Path

_SIDES = 6

Node = dict[str, object]


def chain(nodes: list[Node]) -> Node:
    return reduce(lambda left, right: {"isleaf": False, "args": [left, right]}, nodes)


def main() -> None:
    """A prism's edges and vertices. Each ring is contracted first, and then the rungs."""
    around = range(1, _SIDES + 1)
    rings = [[[at + v, at + v % _SIDES + 1] for v in around] for at in (0, _SIDES)]
    rest = [[v, v + _SIDES] for v in around] + [[v] for v in range(1, 2 * _SIDES + 1)]
    inputs = [*rings[0], *rings[1], *rest]
    leaves: list[Node] = [{"isleaf": True, "tensorindex": n + 1} for n in range(len(inputs))]
    tree = chain(
        [chain(leaves[:_SIDES]), chain(leaves[_SIDES : 2 * _SIDES]), *leaves[2 * _SIDES :]]
    )
    text = json.dumps({"inputs": inputs, "output": [], "tree": tree})
    Path(__file__).with_name(f"prism_{2 * _SIDES}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
