"""What a row timed: its work, and where its clock starts and stops."""

import json
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ...model.listing import Route, base_route
from ...model.manifest import Entry
from ...model.task import CRITERION, Input
from ...model.text import counted

_LONGEST_VALUE, _MOST_INPUTS = 120, 8


class Work(NamedTuple):
    operation: str
    """With its parameters."""
    inputs: tuple[str, ...]


class Boundary(NamedTuple):
    backend: str
    inside: str
    outside: str


def work_of(entry: Entry) -> Work:
    task = entry.row.task
    if task.is_of_a_bench:
        return Work(f"criterion's {entry.case.id}", ())
    values = {key: json.dumps(v, ensure_ascii=False) for key, v in task.workload.params.items()}
    params = ", ".join(f"{key}={_shortened(value)}" for key, value in values.items())
    alike = [(text, len(list(own))) for text, own in groupby(map(_input, task.workload.inputs))]
    inputs = [f"{count} inputs of {text}" if count > 1 else text for text, count in alike]
    if more := sum(count for _, count in alike[_MOST_INPUTS:]):
        inputs[_MOST_INPUTS:] = [counted(more, "more input")]
    return Work(f"{task.workload.op}({params})", tuple(inputs))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _input(recipe: Input) -> str:
    more = [each for each in (recipe.kind, recipe.view) if each not in ("normal", None)]
    return ", ".join([f"{recipe.dtype}{list(recipe.shape)}", *map(str, more)])


def boundary_of(entry: Entry, route: Route | None = None) -> Boundary:
    """In the suite's own words, if its `route` has any."""
    task, worker = entry.row.task, entry.run.worker
    key = base_route(task.route or "") if entry.run.build else worker and worker.library
    usual = _usual()["backends"].get(CRITERION if task.is_of_a_bench else key) or _usual()["any"]
    if route and route.inside:
        return Boundary(entry.backend, route.inside, route.outside or usual["outside"])
    inside = [usual["inside"]]
    if task.workload.op in ("backward", "jvp", "vjp"):
        inside.append(usual.get("of_a_derivative", ""))
    if not task.allocates:
        inside.append("Here the output is written into a destination that was made beforehand.")
    return Boundary(entry.backend, " ".join(filter(None, inside)), usual["outside"])


@cache
def _usual() -> Any:
    return yaml.safe_load(Path(__file__).with_name("boundaries.yaml").read_bytes())
