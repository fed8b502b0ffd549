"""Which rows the store has already. This one question decides reuse, retry and resume."""

from collections.abc import Iterable, Mapping

from ..catalog.instances import workload_of
from ..model.run import Hello
from ..model.task import Lane, RowKey, Task
from .folders import stamp_of
from .runs import StoredRow


def as_taken(task: Task, worker: Hello | None) -> Task:
    """The task as this worker takes it, with its instance read if the file is here."""
    if task.instance and (workload := workload_of(task.instance)):
        task = task.model_copy(update={"workload": workload, "instance": None})
    return task.without_route() if worker and not worker.routes else task


def last_hello(stored: Mapping[str, StoredRow]) -> Hello | None:
    greeted = [found for found in stored.values() if found.run.worker]
    return max(greeted, key=lambda found: stamp_of(found.ref.run)).run.worker if greeted else None


def lacking(
    lane: Lane, tasks: Iterable[Task], stored: Mapping[str, StoredRow], worker: Hello | None
) -> dict[RowKey, Task]:
    """The tasks that no stored row answers."""

    def answered(key: RowKey) -> bool:
        if not (found := stored.get(key.id)) or not found.row.settled:
            return False
        # For a worker that we built, the key is enough, and the hello changes with every build.
        # Any other worker's library can change while its files do not, so its hello must match.
        return found.run.build is not None or found.run.worker == worker

    taken = (as_taken(task, worker) for task in tasks)
    return {key: task for task in taken if not answered(key := lane.row_key(task))}
