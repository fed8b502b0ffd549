"""All of the baseline and then all of the candidate, so that a calibration can show its errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..round import Round, one_pass
from .row import PendingPairedRow

_WARMUPS, _SAMPLES = 3, 15


def one_after_the_other(measured: Sequence[PendingPairedRow]) -> list[PendingPairedRow]:
    """In the batches of a suite's run, and with one binary for both sides."""
    rows = [row.again(row.planted) for row in measured if row.open and not row.rare]
    for sides in dict.fromkeys(row.sides for row in rows):
        sides[1].worker.launch = sides[0].worker.launch
        for index, side in enumerate(sides):
            own = (row for row in rows if row.sides == sides)
            one_pass(own, partial(_take_round, index), [side.worker])
    return [replace(row, unpaired=True) for row in rows]


def _take_round(side: int, row: PendingPairedRow) -> None:
    (this := Round([row.members()[side]])).load()
    if not (batch := row.by_side[side].batch):
        return
    if side == 0:
        row.by_side[0].batch, row.by_side[1].batch = row.with_the_plant((batch, batch))
    this.warm_up(_WARMUPS)
    this.take_turns(1 if batch.slow else _SAMPLES)
    this.end()
