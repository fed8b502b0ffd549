"""All of the baseline and then all of the candidate, so that a calibration can show its errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...model.task import Effort
from ..monitor import Monitor
from ..process import WorkerProcess
from .row import PendingPairedRow, matched

_EFFORT = Effort(rounds=1, warmups=3, samples=15)


def one_after_the_other(measured: Sequence[PendingPairedRow]) -> list[PendingPairedRow]:
    """In the batches of a suite's run, and with one binary for both sides."""
    rows = [row.again(row.planted) for row in measured if row.open and not row.rare]
    for baseline, candidate in dict.fromkeys(row.sides for row in rows):
        candidate.worker.launch = baseline.worker.launch
        for index, side in enumerate((baseline, candidate)):
            for row in (row for row in rows if row.sides[index] is side):
                side.worker.guarded(row.by_side[index], partial(_run, row, index))
            side.worker.stop()
    return [replace(row, unpaired=True) for row in rows]


def _run(row: PendingPairedRow, index: int, process: WorkerProcess, monitor: Monitor) -> None:
    pending = row.by_side[index]
    timing = pending.task.timing.model_copy(update={"tail_ns": None})
    pending.task = pending.task.model_copy(update={"effort": _EFFORT, "timing": timing})
    if index == 0:
        pending.load(process)
        batches = matched([pending.size_batch(process)] * 2, row.planted)
        pending.batch, row.by_side[1].batch = batches
    pending.run_round(0, process, monitor)
