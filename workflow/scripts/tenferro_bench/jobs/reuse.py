"""Which rows the store has already. Reuse, retry and resume are all this one question."""

from collections.abc import Iterable, Mapping

from ..model.run import Hello
from ..model.task import Lane, RowKey, Task
from ..store.runs import StoredRow


def as_taken(task: Task, worker: Hello | None) -> Task:
    """The task as this worker takes it."""
    return task.without_route() if worker and not worker.routes else task


def last_hello(stored: Mapping[str, StoredRow]) -> Hello | None:
    runs = [found.run for found in stored.values() if found.run.worker]
    return max(runs, key=lambda run: run.timestamp).worker if runs else None


def lacking(
    lane: Lane, tasks: Iterable[Task], stored: Mapping[str, StoredRow], worker: Hello | None
) -> dict[RowKey, Task]:
    """An outside worker's library can change with no file of its own, so its hello counts too."""

    def answered(key: RowKey) -> bool:
        found = stored.get(key.id)
        return found is not None and found.row.settled and found.run.worker == worker

    taken = (as_taken(task, worker) for task in tasks)
    return {key: task for task in taken if not answered(key := lane.row_key(task))}
