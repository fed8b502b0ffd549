"""All of the baseline and then all of the candidate, so that a calibration can show its errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..monitor import Monitor
from ..process import WorkerProcess
from .row import PendingPairedRow, matched

_WARMUPS, _SAMPLES = 3, 15


def one_after_the_other(measured: Sequence[PendingPairedRow]) -> list[PendingPairedRow]:
    """In the batches of a suite's run, and with one binary for both sides."""
    rows = [row.again(row.planted) for row in measured if row.open and not row.rare]
    for baseline, candidate in dict.fromkeys(row.sides for row in rows):
        candidate.worker.launch = baseline.worker.launch
        for index, side in enumerate((baseline, candidate)):
            for row in (row for row in rows if row.sides[index] is side):
                side.worker.turn(row.by_side[index], partial(_run, row, index))
            side.worker.stop()
    return [replace(row, unpaired=True) for row in rows]


def _run(row: PendingPairedRow, index: int, process: WorkerProcess, monitor: Monitor) -> None:
    pending = row.by_side[index]
    pending.load(process)
    if index == 0:
        batches = matched([pending.size_batch(process)] * 2, row.planted)
        pending.batch, row.by_side[1].batch = batches
    start = monitor.usage()
    warmups, samples = (0, 1) if pending.size_batch(process).slow else (_WARMUPS, _SAMPLES)
    readings = [pending.time(process) for _ in range(warmups + samples)][warmups:]
    usage = monitor.usage().since(start)
    pending.check_outputs(process)
    pending.finish(process, monitor, readings, usage)
