"""The raw runs of suites."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..model.listing import Labels, Listing
from ..model.places import RUNS
from ..model.public import public_row, public_run
from ..model.run import HostSettings, Row, RowRef, Run
from ..model.task import Lane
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
    return StoredRun(name, public_run(stored.run), rows)


def latest_rows(suite: str, backend: str, threads: int) -> list[Row]:
    """The rows of a backend's last few runs of a suite, whatever its version. Oldest first."""
    found = sorted(RUNS.glob(f"*/{suite}/*Z-{backend}-t{threads}-*"), key=lambda path: path.name)
    rows: list[Row] = []
    for folder in found[-_LATEST_RUNS:]:
        with suppress(folders.DamagedRun):  # A run that needs its rows will say so.
            rows += folders.read(folder, Run, Row)[1]
    return rows


def find_rows(lane: Lane, after: str | None, settings: HostSettings | None) -> dict[str, StoredRow]:
    """The lane's newest row under each key id, of those that were measured under these settings."""
    runs = folders.readable(lane.id, read_run, after)
    alike = (each for each in runs if each.run.host.settings == settings)
    return {key: row for each in alike for key, row in each.by_key().items()}


def listing_of(row: Row) -> Listing:
    """The row's own case. A row of format 1 holds none, and gets one with no id."""
    if row.case:
        return row.case
    workload = row.task.workload
    first = workload.inputs[0] if workload.inputs else None
    dtype, shape = (first.dtype, "×".join(map(str, first.shape))) if first else ("", "")
    labels = Labels(operation=workload.op, dtype=dtype, shape=shape, layout="")
    return Listing(id="", section="", route=row.task.route, labels=labels)
