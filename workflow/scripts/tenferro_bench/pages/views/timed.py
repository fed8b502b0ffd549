"""What a row timed: its work, where its clock starts and stops, and how two rows differ in it."""

import json
import re
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ...model.listing import Route, base_route
from ...model.manifest import Entry
from ...model.run import Row, Run
from ...model.task import CRITERION, Input
from ...model.text import counted
from .lines import Line

_LONGEST_VALUE, _MOST_INPUTS = 120, 8
_NOT_RANKED = "eager and compiled calls are not ranked"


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
    task, usual = entry.row.task, _declared(entry.row, entry.run)
    if route and route.inside:
        return Boundary(entry.backend, route.inside, route.outside or usual["outside"])
    inside = [usual["inside"]]
    if task.workload.op in ("backward", "jvp", "vjp"):
        inside.append(usual.get("of_a_derivative", ""))
    if not task.is_of_a_bench:
        inside.append(usual["allocating" if task.allocates else "reusing"])
    return Boundary(entry.backend, " ".join(filter(None, inside)), usual["outside"])


def comparable(one: Line, other: Line) -> bool:
    """A row that allocates its output has no ratio to one that reuses it."""
    return one.entry.row.task.allocates == other.entry.row.task.allocates


def different_work(one: Line, other: Line) -> str:
    """Why the ratio of these rows is no lead and no gap. Empty if they do the same work."""
    if not comparable(one, other):
        return "one allocates its output, and the other reuses it"
    for line, beside in ((one, other), (other, one)):
        entry, theirs = line.entry, _extras(beside)
        if words := outdated(entry.row, entry.run):
            return f"{entry.case.arm or entry.backend}: {words}"
        if own := [each for each in _extras(line) if each not in theirs]:
            return f"{entry.case.arm or entry.backend}: {'; '.join(own)}"
    planned = one.entry.row.task.family in _usual()["planned"]
    if not planned and _is_compiled(one) != _is_compiled(other):
        return _NOT_RANKED
    return ""


def shows_the_way(route: Line, line: Line) -> bool:
    """Whether another of a library's own routes has a time that this line could have.

    A compiled or prepared call can always do what a plain one does, but not the other way round.
    """
    ahead = [
        _is_compiled(e) or _declared(e.entry.row, e.entry.run).get("prepared")
        for e in (route, line)
    ]
    alike = route.entry.row.task.gradients == line.entry.row.task.gradients
    return (
        alike
        and not (ahead[0] and not ahead[1])
        and different_work(line, route) in ("", _NOT_RANKED)
    )


def extra_work(row: Row, run: Run) -> str:
    """What the row does besides its operation, as its worker and boundaries.yaml declare."""
    return "; ".join(_own_extras(row, run))


def remark(line: Line) -> str:
    """What stands beside its time in a table."""
    row, run = line.entry.row, line.entry.run
    return "; ".join(filter(None, [*_extras(line), outdated(row, run)]))


def outdated(row: Row, run: Run) -> str:
    """Empty unless its worker has taken a quicker spelling since the row was measured."""
    workload, library = row.task.workload, "tenferro" if run.build else _library(run)
    nodes: Any = workload.params.get("nodes", []) if workload.op == "onnx_chain" else []
    names = {workload.op, *(f"{workload.op} {each.dtype}" for each in workload.inputs[:1])}
    names |= {node["op"] for node in nodes}
    for release, replaced in _usual()["respelt"].items():
        if names & set(replaced.get(library, ())) and _numbers(run.harness) < _numbers(release):
            return f"timed with a call that tenferro-bench {release} replaced"
    return ""


def _numbers(release: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", release)]


def _extras(line: Line) -> list[str]:
    own = _own_extras(line.entry.row, line.entry.run)
    return [*own, line.route.extra_work] if line.route.extra_work else own


def _own_extras(row: Row, run: Run) -> list[str]:
    declared = _declared(row, run)
    found = [row.note, declared["extra_work"].get(row.task.workload.op, "")]
    if run.device == "cpu" and row.task.family in declared.get("plans", ()):
        found.append("makes its plan in each call")
    return list(filter(None, found))


def _is_compiled(line: Line) -> bool:
    return line.route.compiled or bool(_declared(line.entry.row, line.entry.run).get("compiled"))


def _declared(row: Row, run: Run) -> Any:
    route = base_route(row.task.route or ("concrete-shared" if run.build else ""))
    key = CRITERION if row.task.is_of_a_bench else route or _library(run)
    return _usual()["any"] | _usual()["backends"].get(key, {})


def _library(run: Run) -> str:
    return run.worker.library if run.worker else ""


@cache
def _usual() -> Any:
    return yaml.safe_load(Path(__file__).with_name("boundaries.yaml").read_bytes())
