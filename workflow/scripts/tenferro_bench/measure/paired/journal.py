"""The finished pairs of a comparison that is not stored yet, so that an interruption loses none."""

from contextlib import suppress

from ...model.base import Record
from ...model.comparison import PairedRow
from ...model.fingerprint import fingerprint
from ...model.places import STATE
from ...model.run import Surroundings
from ...store import ignores


class Checkpoint(Record):
    """How far a comparison has come."""

    seconds: float = 0
    surroundings: tuple[tuple[Surroundings, ...], ...] = ()
    """By worker."""
    rows: tuple[PairedRow, ...] = ()
    """Where a row comes twice, the later has more pairs."""


class Journal:
    """It is only appended to, so a kill can damage nothing but its last line."""

    def __init__(self, *identity: object) -> None:
        self._file = STATE / "pairs" / fingerprint(*identity)

    def after(self, start: Checkpoint) -> Checkpoint:
        lines = self._file.read_bytes().splitlines() if self._file.exists() else []
        found = [start]
        for line in lines:
            with suppress(ValueError):
                found.append(Checkpoint.model_validate_json(line))
        rows = tuple(row for each in found for row in each.rows)
        return found[-1].model_copy(update={"rows": rows})

    def add(self, checkpoint: Checkpoint) -> None:
        ignores.claim(STATE)
        self._file.parent.mkdir(exist_ok=True)
        with self._file.open("a", encoding="utf-8") as file:
            file.write(f"\n{checkpoint.model_dump_json()}")

    def remove(self) -> None:
        self._file.unlink(missing_ok=True)
