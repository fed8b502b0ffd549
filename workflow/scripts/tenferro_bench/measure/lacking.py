"""What a job must measure, given the store, and which of those rows take turns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..analysis.quiet import is_disturbed
from ..model.listing import Listing
from ..model.run import Goal
from ..model.task import RowKey, Task
from ..store import reuse
from ..store.folders import stamp_of
from ..store.runs import find_rows
from .specs import MeasureSpec

RowName = tuple[int, RowKey]
"""The index of a row's lane among the job's lanes, and the row's key."""


class Wanted(NamedTuple):
    name: RowName
    task: Task
    case: Listing


Linked = list[list[Wanted]]
"""Groups that share a row, as when a library with no routes stands beside each of tenferro's.
They are measured, stored and reused together."""


class StoredLane:
    """What the store has of a lane, under the host's present settings."""

    def __init__(self, spec: MeasureSpec) -> None:
        self.spec, settings = spec, spec.worker.machine.host.settings
        after = None if spec.again else spec.after
        self.stored = find_rows(spec.worker.lane.id, after, settings, spec.paired_for)
        for key in self.stored.keys() & spec.again:
            if stamp_of(self.stored[key].ref.run) <= str(spec.after):
                del self.stored[key]
        self.hello = reuse.last_hello(self.stored)

    def lacking(self) -> dict[RowKey, Task]:
        spec, stored = self.spec, self.stored
        if spec.retry_disturbed:
            stored = {key: each for key, each in stored.items() if not is_disturbed(each.row)}
        return reuse.lacking(spec.worker.lane, spec.tasks, stored, self.hello)

    def wanted(self, place: int) -> Iterator[Wanted]:
        """A row comes once for each case that shows it."""
        for asked, case in zip(self.spec.tasks, self.spec.cases, strict=True):
            task = reuse.as_taken(asked, self.hello)
            yield Wanted((place, self.spec.worker.lane.row_key(task)), task, case)

    def cases(self) -> dict[RowKey, Listing]:
        """Each row's case. If several cases share a row, the first is given."""
        return {row.name[1]: row.case for row in reversed(list(self.wanted(0)))}


def to_measure(
    lanes: Sequence[StoredLane], goal: Goal | None, but: Collection[RowName] = ()
) -> list[Linked]:
    """With a goal, the rows of each case are paired."""
    lacking = {(place, key) for place, lane in enumerate(lanes) for key in lane.lacking()}
    if not (lacking or goal):
        return []
    rows = [row for at, lane in enumerate(lanes) for row in lane.wanted(at) if row.name not in but]

    def is_stale(linked: Linked) -> bool:
        names = {row.name for group in linked for row in group}
        if not names.isdisjoint(lacking):
            return True
        if not goal:
            return False
        stored = (lanes[place].stored[key.id].row for place, key in names)
        jobs = {row.paired for row in stored if row.timed}
        return len(jobs) > 1 or any(not job or job.goal != goal for job in jobs)

    groups = _by_case(rows) if goal else [[row] for row in rows]
    return list(filter(is_stale, _linked(groups)))


def _by_case(rows: Iterable[Wanted]) -> list[list[Wanted]]:
    """A worker holds one case at a time, and a first call needs its process to itself."""
    groups: dict[object, dict[int, Wanted]] = {}
    for row in sorted(rows, key=lambda each: bool(each.case.reference_for)):
        case, place = row.case.reference_for or row.case.id, row.name[0]
        alone = row.task.nth_call or row.task.counts or place in groups.get(case, {})
        groups.setdefault(row.name if alone else case, {})[place] = row
    return [list(group.values()) for group in groups.values()]


def _linked(groups: Iterable[list[Wanted]]) -> list[Linked]:
    distinct: dict[frozenset[RowName], list[Wanted]] = {}
    for group in groups:
        distinct.setdefault(frozenset(row.name for row in group), group)
    of_row: dict[RowName, Linked] = {}
    for names, group in distinct.items():
        touched = {id(of_row[name]): of_row[name] for name in names if name in of_row}
        linked = [*(each for earlier in touched.values() for each in earlier), group]
        of_row |= {row.name: linked for each in linked for row in each}
    return list({id(linked): linked for linked in of_row.values()}.values())
