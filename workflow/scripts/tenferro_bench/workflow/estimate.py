"""How long jobs will take. The figures are rough, and those of a 2-core virtual machine."""

import math
import os
from functools import cached_property

from ..build.crates import Crate
from ..build.recipe import Recipe
from ..build.results import Installable
from ..model.task import Task
from ..store.runs import latest_rows

PROCESS_S = 1.0
"""Starting a worker, once per round."""

_CUBIC = ("derivatives", "einsum", "linalg", "network", "products")
_BYTES_PER_SECOND = 1e9
_PASSES_PER_ROUND = 6
"""How often a round reads the inputs, to load them and in the calls."""
_STEPS_PER_SECOND = 2e9
_UNREAD_INSTANCE_S = 3


class Estimator:
    """By what the same work took in the lane's last runs, or else by the size of its inputs."""

    def __init__(self, suite: str, backend: str, threads: int) -> None:
        self._lane = suite, backend, threads

    @cached_property
    def _spent_ns(self) -> dict[tuple[str, str | None], int]:
        rows = latest_rows(*self._lane)
        return {(row.task.benchmark_key(), row.key.route): row.spent_ns for row in rows}

    def seconds(self, task: Task) -> float:
        if spent_ns := self._spent_ns.get((task.benchmark_key(), task.route)):
            return spent_ns / 1e9
        effort, inputs = task.effort, task.workload.inputs
        if task.instance:
            return _UNREAD_INSTANCE_S * effort.rounds
        batches = 4 + effort.rounds * (effort.warmups + 2) + effort.samples
        round_s = _PASSES_PER_ROUND * sum(recipe.bytes for recipe in inputs) / _BYTES_PER_SECOND
        if task.family in _CUBIC and len(shape := inputs[0].shape) > 1:
            round_s += math.prod(shape) * min(shape[-2:]) / _STEPS_PER_SECOND
        starts = PROCESS_S * effort.rounds if task.metered or task.nth_call else 0
        clock_ns = 2 * batches * task.timing.batch_ns + 1.5 * (task.timing.tail_ns or 0)
        # Making the inputs and checking the outputs take about as long as two more rounds.
        return starts + clock_ns / 1e9 + round_s * (effort.rounds + 2)


def build_seconds(recipe: Recipe) -> float:
    if recipe.built:
        return 0
    cpu_seconds = (1800 if recipe.cold else 400) / (1 if recipe.optimised else 5)
    return cpu_seconds / min(os.cpu_count() or 1, 8)  # Long crates leave more CPUs idle.


def setup_seconds(wanted: Installable) -> float:
    if not isinstance(wanted, Crate):
        return 20
    return 900 if wanted.cxx else 120
