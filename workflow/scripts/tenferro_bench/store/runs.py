"""The raw runs of suites."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.listing import Labels, Listing
from ..model.places import RUNS
from ..model.public import public_row, public_run
from ..model.run import HostSettings, Row, RowRef, Run
from ..model.task import Lane, RowKey
from . import folders

_LATEST_RUNS = 12


@dataclass(frozen=True)
class StoredRow:
    ref: RowRef
    row: Row
    run: Run


@dataclass(frozen=True)
class StoredRun:
    name: str
    run: Run
    rows: dict[str, Row]

    def row(self, key: str) -> Row:
        if key not in self.rows:
            raise folders.DamagedRun(f"a report is damaged: it names a row that {self.name} lacks")
        return self.rows[key]

    def by_key(self) -> dict[str, StoredRow]:
        return {
            key: StoredRow(RowRef(run=self.name, row=key), row, self.run)
            for key, row in self.rows.items()
        }


def write_run(run: Run, lane: Lane, rows: Sequence[Row]) -> StoredRun:
    ending = f"{run.backend}-t{run.threads}-{lane.id}"
    name = folders.name_of(f"{run.profile}/{run.suite}", run.timestamp, ending)
    return StoredRun(folders.write(name, run, rows), run, {row.key.id: row for row in rows})


def read_run(name: str, root: Path = RUNS) -> StoredRun:
    run, rows = folders.read(root / name, Run, Row)
    if any((row.key.host, row.key.threads) != (run.host.key, run.threads) for row in rows):
        raise folders.DamagedRun(f"the run {root / name} is damaged (its rows are another lane's)")
    return StoredRun(name, run, {row.key.id: row for row in rows})


def read_for_showing(name: str, root: Path = RUNS) -> StoredRun:
    stored = read_run(name, root)
    if stored.run.format > 1:
        return stored
    # Format 1 stores paths and variables unredacted.
    rows = {key: public_row(row) for key, row in stored.rows.items()}
    return StoredRun(name, public_run(stored.run, (), stored.run.host.key), rows)


def latest_rows(suite: str, backend: str, threads: int) -> list[Row]:
    """The rows of a backend's last few runs of a suite, whatever its version. Oldest first."""
    found = sorted(RUNS.glob(f"*/{suite}/*Z-{backend}-t{threads}-*"), key=lambda path: path.name)
    rows: list[Row] = []
    for folder in found[-_LATEST_RUNS:]:
        with suppress(folders.DamagedRun):  # A run that needs its rows will say so.
            rows += folders.read(folder, Run, Row)[1]
    return rows


def find_rows(
    lane_id: str, after: str | None, settings: HostSettings | None, paired_for: str | None = None
) -> dict[str, StoredRow]:
    """By key id, the lane's newest rows, of those that were measured under these settings."""
    return _newest(folders.readable(lane_id, read_run, after), settings, paired_for)


def find_rows_of_worker(
    worker_id: str, lane: Lane, settings: HostSettings | None, paired_for: str | None
) -> list[StoredRow]:
    """As `find_rows`, of every build that gave this very worker: one per workload and route."""

    def may_be_its(folder: Path) -> bool:
        with suppress(OSError):
            return worker_id.encode() in (folder / folders.ABOUT).read_bytes()
        return False

    runs = folders.readable(f"-t{lane.threads}-*", read_run, among=may_be_its)
    alike = (each for each in runs if each.run.host.key == lane.host)
    found = _newest(alike, settings, paired_for, lambda key: (key.workload, key.route))
    return list(found.values())


def _newest(
    runs: Iterable[StoredRun],
    settings: HostSettings | None,
    paired_for: str | None,
    name_of: Callable[[RowKey], Any] = lambda key: key.id,
) -> dict[Any, StoredRow]:
    """A row that was `unavailable` says nothing of its library, and so replaces no answer.

    In a paired report, the suite's own rows come first. Two suites that pair one row with different
    backends would otherwise measure it in turns for ever.
    """
    alike = [each for each in runs if each.run.host.settings == settings]
    alike.sort(key=lambda each: each.run.suite == paired_for)
    found: dict[Any, StoredRow] = {}
    for each in (row for run in alike for row in run.by_key().values()):
        earlier = found.get(name := name_of(each.row.key))
        if not (earlier and earlier.row.settled and each.row.status == "unavailable"):
            found[name] = each
    return found


def listing_of(row: Row) -> Listing:
    """The row's own case. A row of format 1 holds none, and gets one with no id."""
    if row.case:
        return row.case
    workload = row.task.workload
    first = workload.inputs[0] if workload.inputs else None
    dtype, shape = (first.dtype, "×".join(map(str, first.shape))) if first else ("", "")
    labels = Labels(operation=workload.op, dtype=dtype, shape=shape, layout="")
    return Listing(id="", section="", route=row.task.route, labels=labels)
