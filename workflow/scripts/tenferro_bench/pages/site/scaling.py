"""The cases of a report that differ only in size."""

from collections.abc import Mapping, Sequence

from ...model.fingerprint import fingerprint
from ..views.lines import Line

_REACH = 12
"""A case is shown with at most so many sizes on either side."""


def input_bytes(line: Line) -> int:
    return sum(recipe.bytes for recipe in line.entry.row.task.workload.inputs)


def grows_into(smaller: Line, larger: Line) -> bool:
    """Whether no extent shrinks. A large batch of small matrices leads to no large matrix."""
    inputs = (line.entry.row.task.workload.inputs for line in (smaller, larger))
    return all(
        before <= after
        for ours, theirs in zip(*inputs, strict=True)
        for before, after in zip(ours.shape, theirs.shape, strict=True)
    )


def other_sizes(cases: Mapping[str, Sequence[Line]]) -> dict[str, list[str]]:
    """For each case that comes in several sizes, their ids from the smallest up."""
    groups: dict[str, list[str]] = {}
    for case_id in sorted(cases, key=lambda case_id: input_bytes(cases[case_id][0])):
        if input_bytes(cases[case_id][0]):
            groups.setdefault(_all_but_size(cases[case_id][0]), []).append(case_id)
    return {
        case_id: group[max(0, index - _REACH) : index + _REACH + 1]
        for group in groups.values()
        if len(group) > 1
        for index, case_id in enumerate(group)
    }


def _all_but_size(line: Line) -> str:
    case, task = line.entry.case, line.entry.row.task
    inputs = [(len(each.shape), each.dtype, each.kind, each.view) for each in task.workload.inputs]
    work = task.workload.op, task.workload.params, task.workload.tf32, inputs
    call = case.route, case.arm, case.ops_per_call, task.timing.mode
    return fingerprint(work, call, case.labels.operation, line.entry.row.key.host)
