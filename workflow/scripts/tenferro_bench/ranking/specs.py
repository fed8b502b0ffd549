"""What the job that confirms a profile's gaps is told. It chooses the rows itself."""

from pydantic import Field

from ..build.toolchain import Toolchain
from ..measure.specs import WorkerSpec
from ..model.base import Record
from ..model.manifest import Entry
from ..model.task import Task


class LaneOfASuite(Record):
    worker: WorkerSpec
    route: str | None
    """Its backend's, for the cases that name none."""


class ConfirmSpec(Record):
    profile: str
    lanes: tuple[LaneOfASuite, ...] = ()
    tasks: dict[str, dict[str, Task]] = Field(default_factory=dict)
    """By suite, and then by case."""
    toolchains: dict[str, Toolchain] = Field(default_factory=dict)
    """By backend, for those that are builds and so can be profiled."""
    after: str | None = None
    """Only a run after this stamp may be reused."""
    fresh: bool = False

    def side(self, suite: str, entry: Entry) -> tuple[WorkerSpec, Task] | None:
        """How a report's row is measured today. None if its case now names other work."""
        task = self.tasks.get(suite, {}).get(entry.case.id)
        if task and not task.instance and task.workload != entry.row.task.workload:
            return None
        for lane in self.lanes if task else ():
            worker, wanted = lane.worker, (suite, entry.backend, entry.threads)
            if task and (worker.suite, worker.backend, worker.lane.threads) == wanted:
                return worker, task.model_copy(update={"route": task.route or lane.route})
        return None
