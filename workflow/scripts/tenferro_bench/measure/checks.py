"""What a row asks its worker to load, and how its outputs are judged."""

from abc import ABC, abstractmethod

from ..model.listing import base_route
from ..model.run import Allocation, Hello
from ..model.task import Task
from ..reference.check import Mismatch, Problem, cost
from ..reference.families import Cost
from . import room
from .process import RowFailed, Unsupported, WorkerProcess
from .scratch import Scratch

_LARGE_BYTES = 1 << 20
"""A larger case is checked only in its first round, and also in its last if it writes to a
destination."""

_VIEW_BYTES = 256
"""About what a view's description takes."""


class Check(ABC):
    def __init__(self, task: Task) -> None:
        self.task, self.cost = task, Cost()
        self.output_bytes = self.least_bytes = 0
        self.accumulates = False
        self.error: float | None = None
        """The largest relative error so far."""
        self.allocations: list[Allocation] = []

    @abstractmethod
    def request(self, hello: Hello, threads: int, *, again: bool) -> dict[str, object]:
        """The fields of a `load`. With `again`, a large case that has passed is checked anew."""

    @abstractmethod
    def judge(self, process: WorkerProcess) -> None:
        """Raises RowFailed."""


class ReferenceCheck(Check):
    def __init__(self, task: Task, scratch: Scratch) -> None:
        super().__init__(task)
        self.error, self._scratch = 0.0, scratch
        self._problem: Problem | None = None
        self._posed = self._large = False

    def request(self, hello: Hello, threads: int, *, again: bool) -> dict[str, object]:
        # A worker ignores fields that it does not know, and would then time something else.
        if self.task.route and base_route(self.task.route) not in hello.routes:
            raise Unsupported(f"the worker declares no route {self.task.route}")
        if not hello.views and any(recipe.view for recipe in self.task.workload.inputs):
            raise Unsupported("the worker does not declare that it takes views")
        if (again or not self._posed) and not self._problem:
            self._pose()
        return self._scratch.request(self.task, threads, self._problem)

    def _pose(self) -> None:
        self._posed = True
        recipes = self.task.workload.inputs
        read = sum(recipe.bytes for recipe in recipes)
        try:
            self.cost = cost(self.task)
            room.require(read, self.cost.working_bytes, self._scratch.free_bytes)
            self._problem = problem = self._scratch.problem(self.task)
        except MemoryError as error:
            raise room.TooLarge(f"this host's memory is short: {error}") from None
        except (ValueError, TypeError, LookupError) as error:
            raise RowFailed(f"the reference cannot compute this case: {error}") from None
        written = sum(output.nbytes for output in problem.outputs)
        self._large, self.accumulates = read + written > _LARGE_BYTES, problem.accumulates
        self.output_bytes = _VIEW_BYTES if problem.views else written
        if not (problem.views or self.task.setup):
            whole = sum(recipe.bytes for recipe in recipes if recipe.view != "broadcast") + written
            self.least_bytes = min(whole, self.cost.traffic_bytes or whole)

    def judge(self, process: WorkerProcess) -> None:
        if self._problem is None:
            return
        try:
            error, self.allocations = self._scratch.judge(process, self._problem)
        except Mismatch as mismatch:
            raise RowFailed(str(mismatch)) from None
        if self.task.counts and not self.allocations:
            raise RowFailed("the worker counted no allocations")
        self.error = max(self.error or 0, error)
        if self._large:
            self._problem = None
