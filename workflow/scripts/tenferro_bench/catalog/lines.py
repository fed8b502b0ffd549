"""Finds the line of a key, for a message. Each function gives ", line N", or nothing."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from .spelling import as_known


def of(path: Path, location: Sequence[str | int]) -> str:
    if not (node := _nodes(path)):
        return ""
    line = 0
    for step in location:
        children: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        if isinstance(node, yaml.MappingNode):
            children = {str(key.value): (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        if (typed := as_known(str(step), children)) not in children:
            break
        marked, node = children[typed]
        line = marked.start_mark.line
    return f", line {line + 1}"


def of_repeated_key(path: Path, name: str) -> str:
    waiting = [_nodes(path)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            keys = [key for key, _ in node.value if key.value == name]
            if len(keys) > 1:
                return f", line {keys[1].start_mark.line + 1}"
            waiting += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
    return ""


def _nodes(path: Path) -> yaml.Node | None:
    saved = path.read_bytes()
    if path.suffix.lower() == ".json":  # Without its escapes and tabs, JSON is YAML.
        saved = re.sub(rb"\\.", b"__", saved).replace(b"\t", b" ")
    try:
        node: yaml.Node | None = yaml.compose(saved, yaml.CSafeLoader)
    except yaml.YAMLError:
        return None
    return node
